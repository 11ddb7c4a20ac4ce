//! Where a wave holds the elements of a matrix.

use super::datum::{Ran, Stop};
use crate::db::data_type::DataType;
use crate::db::{Element, Matrix, Place, Product};
use crate::memo::Memo;
use std::rc::Rc;

/// Each element in order, with the first lane that holds it and the bit of that lane's registers at which it starts.
type ElementPlaces = Rc<[(Element, usize, usize)]>;

/// What an operand is in its instruction's product.
#[derive(Clone)]
pub struct MatrixOperand {
    pub role: Matrix,
    /// Those for the wave's size. Several differ in the width of their elements.
    pub products: Vec<&'static Product>,
    /// The bit at which an element starts, where it has more room than it needs.
    pub offset: usize,
}

impl MatrixOperand {
    /// The product in which its elements have this type, or any type.
    pub fn product(&self, element: Option<DataType>) -> Ran<&'static Product> {
        let fits = |product: &&&Product| {
            let fragment = product.fragment(self.role);
            element.is_none_or(|own| usize::from(fragment.item_bits) == own.bits() << u8::from(fragment.is_sparse))
        };
        let product = self.products.iter().find(fits);
        let product = *product.ok_or_else(|| Stop::CannotRun("no layout is known for these matrices".into()))?;
        let (fragment, role) = (product.fragment(self.role), <&str>::from(self.role));
        if !fragment.is_known() {
            return Err(Stop::CannotRun(format!("the layout of {role} is not known: {}", fragment.source.as_str())));
        }
        Ok(product)
    }

    /// The type of an element of D. NVIDIA writes the signed types with an `s`.
    pub fn result_element(&self) -> Option<DataType> {
        DataType::parse(&self.products.first()?.fragment(Matrix::D).element.replace('s', "i"))
    }

    /// All the elements of D in one lane, if they fill its registers.
    pub fn result_type(&self) -> Option<DataType> {
        let fragment = self.products.first()?.fragment(Matrix::D);
        Some(self.result_element()?.times(1 << fragment.items.len())).filter(|_| fragment.pitch == fragment.item_bits)
    }

    pub fn places(&self, product: &'static Product) -> ElementPlaces {
        thread_local!(static KNOWN: Memo<(*const Product, u8, usize), ElementPlaces> = Memo::default());
        let fragment = product.fragment(self.role);
        let placed = |element| {
            let Place { lane, register, low, .. } = fragment.place(element);
            (element, lane.into(), 32 * usize::from(register) + usize::from(low) + self.offset)
        };
        let key = (product as *const _, self.role as u8, self.offset);
        KNOWN.with(|known| known.get_or(key, || product.elements(self.role).map(placed).collect()))
    }
}
