//! Reads `signatures.txt`, and gives each signature's field names their positions in a layout.

use crate::schema::amd::NewSignature;
use crate::schema::operand::*;
use crate::source::formats::{Layout, Positions};
use crate::source::number;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

pub struct Signatures {
    texts: HashMap<String, String>,
    by_layout: HashMap<(String, usize), u16>,
    pub resolved: Vec<NewSignature>,
}

impl Signatures {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
        let lines: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
        let blocks = lines.chunk_by(|_, next| next.starts_with('\t'));
        let texts = blocks.map(|block| (block[0].split(' ').next().unwrap_or_default().into(), block.join("\n")));
        Ok(Self { texts: texts.collect(), by_layout: HashMap::new(), resolved: Vec::new() })
    }

    /// Its index in `resolved`.
    pub fn resolve(&mut self, id: &str, layout_index: usize, layout: &Layout) -> Result<u16> {
        let key = (id.to_owned(), layout_index);
        if let Some(known) = self.by_layout.get(&key) {
            return Ok(*known);
        }
        let lines = self.texts.get(id).context("no such signature")?.lines();
        let mut lines = lines.map(|line| Line { words: line.split_whitespace().collect(), layout });
        let header = lines.next().context("empty signature")?;
        let (mut fixed, mut usual, mut filler, mut operands) = ((0, 0), 0, (0, 0), Vec::new());
        for line in lines {
            match line.words[0] {
                "fixed" => fixed = line.assignments()?,
                "usual" => usual = line.assignments()?.1,
                "filler" => filler = line.assignments()?,
                name => operands.push(line.operand().context(name.to_owned())?),
            }
        }
        let literal = layout.fields.iter().find(|field| field.name.starts_with("LITERAL"));
        let literal_start = literal.map_or(layout.size(), |field| field.bits.start);
        let head =
            |words: [u32; MAX_DWORDS]| words[..4].iter().rev().fold(0, |head, &word| head << 32 | u128::from(word));
        let beyond = u128::MAX.unbounded_shl(literal_start.into());
        let (half, index) = (header.optional("half")?, self.resolved.len().try_into()?);
        let (identifying, _) = super::identifying_bits(layout, half, Some(0))?;
        ensure!(identifying & fixed.0 == 0, "it assigns a bit of the format or the opcode");
        self.resolved.push(NewSignature {
            suffix: header.value("suffix").unwrap_or_default().into(),
            mask: identifying | fixed.0,
            value: fixed.1,
            usual: usual | filler.1,
            filler: filler.0,
            footprint: operands.iter().fold(beyond, |all, operand| all | head(operand.footprint)),
            operands,
            dwords: layout.size() / 32,
            literal_word: literal_start / 32,
            half,
            wave: header.optional("wave")?,
            needs_true16: header.has("true16"),
            needs_fake16: header.has("fake16"),
            decodes: header.value("only") != Some("encode"),
            encodes: header.value("only") != Some("decode"),
            scalar_limit: header.optional("scalars")?.unwrap_or(u8::MAX),
        });
        Ok(*self.by_layout.entry(key).or_insert(index))
    }
}

/// Bare words and `key=value` attributes.
struct Line<'a> {
    words: Vec<&'a str>,
    layout: &'a Layout,
}

impl Line<'_> {
    fn has(&self, word: &str) -> bool {
        self.words[1..].contains(&word)
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn optional<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.value(key).map(|value| value.parse().ok().with_context(|| format!("bad {key}"))).transpose()
    }

    fn required<T: FromStr>(&self, key: &str) -> Result<T> {
        self.optional(key)?.with_context(|| format!("no {key}"))
    }

    fn numbers(&self, key: &str) -> Result<Vec<u8>> {
        self.value(key).unwrap_or_default().split_terminator(',').map(|number| Ok(number.parse()?)).collect()
    }

    fn positions(&self, key: &str) -> Result<Positions> {
        self.value(key).map_or(Ok(Vec::new()), |pieces| self.layout.resolve(pieces))
    }

    fn bit(&self, key: &str) -> Result<Bit> {
        Ok(self.positions(key)?.first().copied().flatten().map_or(Bit::Absent, Bit::At))
    }

    fn bits(&self, key: &str) -> Result<Bits> {
        let stored: Vec<_> =
            self.positions(key)?.into_iter().zip(0..).filter_map(|(at, shift)| Some((at?, shift))).collect();
        let runs = stored.chunk_by(|low, high| (low.0 + 1, low.1 + 1) == *high && high.0 % 32 != 0);
        let mut bits = Bits::default();
        for (index, run) in runs.enumerate() {
            *bits.0.get_mut(index).context("too scattered")? =
                Run { low: run[0].0, width: run.len() as u8, shift: run[0].1 };
        }
        Ok(bits)
    }

    /// The mask and the value of `FIELD=VALUE ...`.
    fn assignments(&self) -> Result<(u128, u128)> {
        let (mut mask, mut bits) = (0, 0);
        for assignment in &self.words[1..] {
            let (place, value) = assignment.split_once('=').context("no value")?;
            for (index, position) in self.layout.resolve(place)?.into_iter().flatten().enumerate() {
                ensure!(mask >> position & 1 == 0, "bit {position} is assigned twice");
                mask |= 1 << position;
                bits |= u128::from(number(value)? >> index & 1) << position;
            }
        }
        Ok((mask, bits))
    }

    fn operand(&self) -> Result<NewOperand> {
        let mut footprint = [0; MAX_DWORDS];
        for key in ["bits", "neg", "abs", "sext", "high", "acc", "scalar", "channel", "enable", "slots"] {
            for position in self.positions(key)?.into_iter().flatten() {
                footprint[usize::from(position / 32)] |= 1 << (position % 32);
            }
        }
        Ok(NewOperand {
            name: self.words[0].into(),
            syntax: self.syntax()?,
            bits: self.bits("bits")?,
            default: self.optional("default")?.unwrap_or(0),
            is_refused: self.value("only") == Some("decode"),
            access: match (self.has("out"), self.has("inout")) {
                (true, _) => Access::Out,
                (_, true) => Access::InOut,
                _ => Access::In,
            },
            data_type: self.value("type").unwrap_or_default().into(),
            footprint,
        })
    }

    fn syntax(&self) -> Result<Syntax> {
        Ok(match self.words[1] {
            "register" => Syntax::Register(self.register()?),
            "vcc" => Syntax::Vcc,
            "word" => Syntax::Word,
            "literal" => Syntax::Literal(self.required("constant")?),
            "immediate" => Syntax::Immediate(Number { always: !self.has("optional"), ..self.number() }),
            "symbol" => Syntax::Symbol(self.required("table")?),
            "attribute" => Syntax::Attribute { channel: self.bits("channel")? },
            "counters" => Syntax::Counters(self.required("table")?),
            "event" => Syntax::Event,
            "delay" => Syntax::Delay,
            "hardware_register" => Syntax::HardwareRegister,
            "message" => Syntax::Message { wide: self.has("wide") },
            "index_mode" => Syntax::IndexMode,
            "version" => Syntax::Version,
            "export_source" => Syntax::ExportSource {
                enable: self.bit("enable")?,
                compressed: self.bit("compressed")?,
                packed: self.bits("packed")?,
            },
            "image_data" => Syntax::ImageData(ImageData {
                register: self.register()?,
                sizes: self.sizes()?,
                dmask: self.bits("dmask")?,
                gather: self.has("gather"),
                d16: self.bit("d16")?,
                tfe: self.bit("tfe")?,
            }),
            "image_address" => Syntax::ImageAddress(self.image_address()?),
            "keyword" => Syntax::Keyword,
            "flag" => Syntax::Flag,
            "number" => Syntax::Number(self.number()),
            "choice" => Syntax::Choice { table: self.required("table")?, always: self.has("always") },
            "array" => Syntax::Array { length: self.required("length")?, always: self.has("always") },
            "output_modifier" => Syntax::OutputModifier,
            "dpp_control" => Syntax::DppControl(self.required("table")?),
            "lane_selects" => Syntax::LaneSelects,
            "swizzle" => Syntax::Swizzle { rotates: self.has("rotates") },
            "buffer_format" => Syntax::BufferFormat { split: self.has("split") },
            "temporal_hint" => Syntax::TemporalHint { table: self.required("table")?, scope: self.bits("scope")? },
            other => bail!("unknown syntax {other}"),
        })
    }

    fn number(&self) -> Number {
        let radixes =
            [("hex", Radix::Hex), ("hex_above_10", Radix::HexAbove10), ("like_constant", Radix::LikeConstant)];
        let radix = radixes.into_iter().find(|(word, _)| self.has(word)).map_or(Radix::Decimal, |(_, radix)| radix);
        Number {
            radix,
            signed: self.has("signed"),
            always: self.has("always"),
            required: self.has("required"),
            branch: self.has("branch"),
        }
    }

    fn register(&self) -> Result<Register> {
        let accepts = |what| self.value("accepts").is_some_and(|list| list.split(',').any(|item| item == what));
        Ok(Register {
            accepts: Accepts {
                vgpr: accepts("vgpr"),
                agpr: accepts("agpr"),
                scalar: accepts("scalar"),
                inline: accepts("inline"),
                literal: accepts("literal"),
                literal64: accepts("literal64"),
                lds_direct: accepts("lds_direct"),
                halves: self.has("halves"),
                even: self.has("even"),
                low128: self.has("low128"),
                past_255: self.has("past_255"),
                ignores_sext: self.has("ignores_sext"),
                marks_literal: self.has("marks_literal"),
                no_m0: self.has("no_m0"),
                no_exec_lo: self.has("no_exec"),
                no_exec_hi: self.has("no_exec") || self.has("no_exec_hi"),
                no_null: self.has("no_null"),
            },
            size: match self.value("size") {
                Some("wave") => Size::Wave,
                _ if self.value("element").is_some() => {
                    Size::Matrix { dwords: self.required("size")?, element: self.bits("element")? }
                }
                _ => Size::Dwords(self.optional("size")?.unwrap_or(0)),
            },
            constant: self.optional("constant")?.unwrap_or(Constant::B32),
            implies_vector: (accepts("vgpr") || accepts("agpr")) && self.positions("bits")?.len() <= 8,
            neg: self.bit("neg")?,
            abs: self.bit("abs")?,
            sext: self.bit("sext")?,
            high: self.bit("high")?,
            acc: self.bit("acc")?,
            scalar: self.bit("scalar")?,
            opposite: self.bit("opposite")?,
        })
    }

    fn sizes(&self) -> Result<Sizes> {
        let sizes = self.numbers("sizes")?;
        Ok(Sizes(std::array::from_fn(|size| sizes.contains(&(size as u8)))))
    }

    fn image_address(&self) -> Result<ImageAddress> {
        let slots: Vec<u8> = self.positions("slots")?.into_iter().step_by(8).flatten().collect();
        let padded = |numbers: &[u8]| std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0));
        Ok(ImageAddress {
            register: self.register()?,
            sizes: self.sizes()?,
            slot_count: slots.len() as u8,
            slots: padded(&slots),
            widths: padded(&self.numbers("widths")?),
            parts: AddressParts {
                extra: self.optional("extra")?.unwrap_or(0),
                coordinates: self.has("coordinates"),
                level: self.has("level"),
                gradients: self.has("gradients"),
                gradients16: self.has("gradients16"),
                multisampled: self.has("multisampled"),
                partial: self.has("partial"),
                dim: self.bits("dim")?,
                a16: self.bit("a16")?,
            },
        })
    }
}
