//! Finds a matrix instruction's products, and places their elements.

use super::schema::matrix::{Axis, CoordinateBit, Fragment, Matrix, MatrixOpcode, Product};
use super::{EntryId, Isa, TargetSet, db};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Element {
    pub block: u16,
    pub row: u16,
    pub column: u16,
}

/// Where an element lies. Its bits run on into the next register if they do not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub lane: u16,
    /// Counted from the operand's first.
    pub register: u16,
    pub low: u16,
    pub high: u16,
}

impl EntryId {
    /// On any of some targets, in every wave size.
    pub fn products(self, on: TargetSet) -> impl Iterator<Item = &'static Product> + Clone {
        let all = &db().products;
        // SASS has those of the PTX that compiles to it.
        let is_sass = self.key().isa == Isa::Sass;
        let own = all.partition_point(|other| other.entry < self)..all.partition_point(|other| other.entry <= self);
        let (candidates, on) = if is_sass { (&all[..], on & *self.key().targets) } else { (&all[own], on) };
        let is_own = move |product: &Product| !is_sass || product.spellings.iter().any(|one| one.entry == self);
        candidates.iter().filter(move |product| is_own(product) && product.targets.overlaps(on))
    }

    /// Each variant's published cycles, with the targets among `on` that they are for.
    pub fn cycles(self, on: TargetSet) -> Vec<((&'static str, u16), TargetSet)> {
        TargetSet::group(self.products(on).filter_map(|product| {
            Some(((product.variant.as_str(), product.cycles.as_ref()?.to_native()), product.targets & on))
        }))
    }
}

impl Product {
    pub fn fragment(&self, matrix: Matrix) -> &Fragment {
        &self.fragments[if self.is_lone() { Matrix::D } else { matrix } as usize]
    }

    /// Whether it has one matrix, which then answers to every letter.
    pub fn is_lone(&self) -> bool {
        self.shape[2] == 0
    }

    /// Whether more threads than any wave has share its matrices.
    pub fn is_of_warpgroup(&self) -> bool {
        self.wave > 64
    }

    /// Whether an opcode of the entry has this layout. A whole one must leave nothing open.
    pub fn answers_to(&self, entry: EntryId, opcode: &str, is_whole: bool) -> bool {
        if entry == self.entry && !self.is_lone() {
            return if is_whole { self.is_spelled_by(opcode) } else { self.fits(opcode) };
        }
        let modifiers = opcode.split('.').skip(entry.key().name.split('.').count());
        self.spellings.iter().any(|spelling| spelling.entry == entry && spelling.takes(modifiers.clone(), is_whole))
    }

    /// Its multiplications and additions, with those of the zeros of a sparse matrix.
    pub fn operations(&self) -> u32 {
        self.shape.iter().map(|size| u32::from(size.to_native())).product::<u32>() * 2 * u32::from(self.blocks)
    }

    /// Block by block, and row by row.
    pub fn elements(&self, matrix: Matrix) -> impl Iterator<Item = Element> {
        let [rows, columns] = self.fragment(matrix).size();
        (0..self.blocks.into()).flat_map(move |block| {
            (0..rows).flat_map(move |row| (0..columns).map(move |column| Element { block, row, column }))
        })
    }

    /// Whether an opcode gives its shape and all the types that its variant has, and nothing against it.
    pub fn is_spelled_by(&self, opcode: &str) -> bool {
        let is_type = |word: &&str| self.fragments.iter().any(|fragment| fragment.has_type(word));
        let ([m, n, k], types) = (self.shape, self.variant.split('.').filter(is_type).count());
        let (shape, words) = (format!("m{m}n{n}k{k}"), opcode.split('.'));
        self.fits(opcode) && words.clone().any(|word| word == shape) && words.filter(is_type).count() == types
    }

    /// Whether this is the variant that some dotted words ask for. Words that no variant has are ignored.
    pub fn fits(&self, written: &str) -> bool {
        let words = || written.split('.').skip(1);
        let own = || self.variant.split('.');
        let is_type = |word: &&str| {
            let listed = self.entry.products(*self.entry.key().targets).take_while(|product| product.is_listed);
            listed.flat_map(|product| product.fragments.iter()).any(|fragment| fragment.has_type(word))
        };
        let is_shape = |word: &&str| word.strip_prefix('m').is_some_and(|rest| rest.starts_with(char::is_numeric));
        if !words().filter(is_shape).all(|shape| own().any(|word| word == shape)) {
            return false;
        }
        let is_order = |word: &&str| matches!(*word, "row" | "col");
        let mut order: Vec<_> = own().filter(is_order).collect();
        if order.is_empty() {
            order = vec!["row", "col"];
        }
        let has_types = match words().filter(is_type).collect::<Vec<_>>()[..] {
            [d, a, b, c] => [a, b, c, d].iter().zip(self.fragments.iter()).all(|(word, own)| own.has_type(word)),
            [d, a, b] if self.variant.split('.').filter(is_type).count() == 3 => {
                [a, b, d].iter().zip(self.fragments.iter()).all(|(word, own)| own.has_type(word))
            }
            ref some => some.iter().all(|word| self.fragments.iter().any(|own| own.has_type(word))),
        };
        has_types && words().filter(is_order).zip(order).all(|(asked, own)| asked == own)
    }
}

impl MatrixOpcode {
    fn takes<'a>(&self, modifiers: impl Iterator<Item = &'a str>, is_whole: bool) -> bool {
        let mut open: Vec<_> = self.words.split('.').filter(|word| !word.is_empty()).collect();
        for modifier in modifiers.filter(|modifier| !modifier.is_empty()) {
            let has = |word: &&str| word.trim_end_matches('?').split('/').any(|own| own.eq_ignore_ascii_case(modifier));
            let Some(place) = open.iter().position(has) else { return false };
            open.remove(place);
        }
        !is_whole || open.iter().all(|word| word.ends_with('?'))
    }

    /// With the first choice of each modifier that it needs.
    pub fn opcode(&self) -> String {
        let needed = self.words.split('.').filter(|word| !word.is_empty() && !word.ends_with('?'));
        let name = self.entry.get().name.to_string();
        needed.filter_map(|word| word.split('/').next()).fold(name, |opcode, word| opcode + "." + word)
    }
}

impl Fragment {
    pub fn is_known(&self) -> bool {
        !self.lanes.is_empty()
    }

    pub fn size(&self) -> [u16; 2] {
        self.size.map(|size| size.to_native())
    }

    fn has_type(&self, name: &str) -> bool {
        self.element.split('/').any(|own| own == name)
    }

    /// Of 32 bits, in each lane.
    pub fn registers(&self) -> Option<u16> {
        // Where the columns are no power of two, the highest bits of an item's number are the column's.
        let columns = self.size()[1];
        let items = (u32::from(columns) << self.items.len()) / u32::from(columns.next_power_of_two());
        self.is_known().then(|| (items * u32::from(self.pitch)).div_ceil(32) as u16)
    }

    /// The first lane that holds an element.
    pub fn place(&self, element: Element) -> Place {
        let start = number(&self.items, element) * u16::from(self.pitch);
        let low = start % 32;
        let flipped = self.swizzle.as_ref().map_or(0, |swizzle| (element.row % (1 << swizzle.bits)) << swizzle.low);
        Place {
            lane: number(&self.lanes, element) ^ flipped,
            register: start / 32,
            low,
            high: low + u16::from(self.item_bits) - 1,
        }
    }

    /// Every lane that holds it.
    pub fn places(&self, element: Element) -> impl Iterator<Item = Place> {
        let place = self.place(element);
        self.copies().map(move |lane| Place { lane: place.lane | lane, ..place })
    }

    /// What is added to the first lane of an element for each lane that holds it.
    pub fn copies(&self) -> impl Iterator<Item = u16> + Clone + use<> {
        let distinct = self.lanes.iter().take_while(|bit| bit.axis != Axis::Copy).count();
        (0..1 << (self.lanes.len() - distinct)).map(move |copy| copy << distinct)
    }
}

fn number(bits: &[CoordinateBit], element: Element) -> u16 {
    let coordinate = |axis| match axis {
        Axis::Row => element.row,
        Axis::Column => element.column,
        Axis::Block => element.block,
        Axis::Copy => 0,
    };
    bits.iter().rev().fold(0, |number, at| number << 1 | coordinate(at.axis) >> at.bit & 1)
}
