//! The data layout: sizes, alignments and offsets of types in memory.

use std::str::FromStr;

use smallvec::{SmallVec, smallvec};

use crate::{StructType, Text, Type};

/// Sizes and alignments are in bytes unless called widths. A size that does not fit in 64 bits
/// wraps, as in LLVM; that of a scalable type is the one at `vscale` 1; an unsized type has size 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// The string that it was read from.
    pub text: Text,
    pub big_endian: bool,
    pub program_space: u32,
    pub alloca_space: u32,
    pub global_space: u32,
    /// `Fi` or `Fn`: the least alignment of a function pointer.
    pub function_pointer_align: Option<u64>,
    non_integral: Vec<u32>,
    pointers: SmallVec<[(u32, PointerLayout); 4]>,
    ints: Alignments,
    floats: Alignments,
    vectors: Alignments,
    aggregate: Alignment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub width: u32,
    /// The width of offsets, and of the address proper.
    pub index_width: u32,
    align: Alignment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StructLayout {
    pub offsets: SmallVec<[u64; 8]>,
    /// With the padding that the fields need at the end.
    pub size: u64,
    align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Alignment {
    abi: u64,
    preferred: u64,
}

impl Alignment {
    const fn both(bytes: u64) -> Self {
        Self { abi: bytes, preferred: bytes }
    }
}

/// Alignments by bit width, narrowest first.
type Alignments = SmallVec<[(u32, Alignment); 6]>;

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |width: u32| (width, Alignment::both(width.div_ceil(8).into()));
        Self {
            text: Text::default(),
            big_endian: false,
            program_space: 0,
            alloca_space: 0,
            global_space: 0,
            function_pointer_align: None,
            non_integral: Vec::new(),
            pointers: smallvec![(0, PointerLayout { width: 64, index_width: 64, align: Alignment::both(8) })],
            ints: smallvec![natural(8), natural(16), natural(32), (64, Alignment { abi: 4, preferred: 8 })],
            floats: smallvec![natural(16), natural(32), natural(64), natural(128)],
            vectors: smallvec![natural(64), natural(128)],
            aggregate: Alignment { abi: 1, preferred: 8 },
        }
    }
}

impl DataLayout {
    pub fn pointer(&self, space: u32) -> PointerLayout {
        self.pointers.iter().find(|(held, _)| *held == space).unwrap_or(&self.pointers[0]).1
    }

    pub fn pointer_width(&self, space: u32) -> u32 {
        self.pointer(space).width
    }

    pub fn index_width(&self, space: u32) -> u32 {
        self.pointer(space).index_width
    }

    /// Whether the layout says that pointers into `space` are more than stable integers.
    pub fn is_non_integral(&self, space: u32) -> bool {
        self.non_integral.contains(&space)
    }

    /// The bits in a value. A vector's lanes are packed; an aggregate includes its padding.
    pub fn width(&self, ty: &Type) -> u64 {
        match ty {
            Type::Int(width) => (*width).into(),
            Type::Float(kind) => kind.width().into(),
            Type::Ptr(space) => self.pointer_width(*space).into(),
            Type::Vector { len, element, .. } => u64::from(*len) * self.width(element),
            Type::Array { .. } | Type::Struct(_) => self.store_size(ty).wrapping_mul(8),
            Type::X86Amx => 8192,
            Type::Target(_) => self.pointer_width(0).into(),
            Type::Void | Type::Function(_) | Type::Label | Type::Token | Type::Metadata => 0,
        }
    }

    /// The bytes that a store may overwrite.
    pub fn store_size(&self, ty: &Type) -> u64 {
        self.measure(ty).0
    }

    /// The distance between the elements of an array, and the size of an `alloca`.
    pub fn alloc_size(&self, ty: &Type) -> u64 {
        let (size, align) = self.measure(ty);
        align_up(size, align.abi)
    }

    pub fn abi_align(&self, ty: &Type) -> u64 {
        self.measure(ty).1.abi
    }

    pub fn preferred_align(&self, ty: &Type) -> u64 {
        self.measure(ty).1.preferred
    }

    pub fn struct_layout(&self, ty: &StructType) -> StructLayout {
        let mut layout = StructLayout { offsets: SmallVec::new(), size: 0, align: 1 };
        for field in &ty.fields {
            let (size, align) = self.measure(field);
            let placed = if ty.packed { 1 } else { align.abi };
            let offset = align_up(layout.size, placed);
            layout.offsets.push(offset);
            layout.size = offset.wrapping_add(align_up(size, align.abi));
            layout.align = layout.align.max(placed);
        }
        layout.size = align_up(layout.size, layout.align);
        layout
    }

    /// The store size and the alignment, together so that each member is visited once.
    fn measure(&self, ty: &Type) -> (u64, Alignment) {
        match ty {
            Type::Array { len, element } => {
                let (size, align) = self.measure(element);
                (align_up(size, align.abi).wrapping_mul(*len), align)
            }
            Type::Struct(fields) => {
                let StructLayout { size, align, .. } = self.struct_layout(fields);
                let abi = if fields.packed { 1 } else { align.max(self.aggregate.abi) };
                (size, Alignment { abi, preferred: align.max(self.aggregate.preferred) })
            }
            _ => {
                let width = self.width(ty);
                (width.div_ceil(8), self.scalar_alignment(ty, width))
            }
        }
    }

    fn scalar_alignment(&self, ty: &Type, width: u64) -> Alignment {
        let exact = |table: &Alignments| table.iter().find(|entry| u64::from(entry.0) == width).copied();
        let listed = match ty {
            Type::Ptr(space) => return self.pointer(*space).align,
            Type::X86Amx => return Alignment::both(64),
            Type::Int(width) => {
                self.ints.iter().find(|entry| entry.0 >= *width).or(self.ints.last()).copied()
            }
            Type::Float(_) => exact(&self.floats),
            Type::Vector { .. } => exact(&self.vectors),
            _ => None,
        };
        listed.map_or(Alignment::both(width.div_ceil(8).next_power_of_two()), |(_, align)| align)
    }

    /// Applies one component of the string; `None` if it is malformed.
    fn apply(&mut self, component: &str) -> Option<()> {
        let (head, rest) = component.split_once(':').unwrap_or((component, ""));
        let (letters, number) = head.split_at(head.find(|c: char| c.is_ascii_digit()).unwrap_or(head.len()));
        if letters == "m" {
            return matches!(rest, "e" | "l" | "m" | "o" | "x" | "w" | "a").then_some(());
        }
        let small = |text: &str| text.parse().ok().filter(|&value: &u32| value < 1 << 24);
        let fields: SmallVec<[u32; 4]> = rest.split_terminator(':').map(small).collect::<Option<_>>()?;
        let number = if number.is_empty() { None } else { Some(small(number)?) };
        match (letters, number, fields.as_slice()) {
            ("e" | "E", None, []) => self.big_endian = letters == "E",
            ("P", Some(space), []) => self.program_space = space,
            ("A", Some(space), []) => self.alloca_space = space,
            ("G", Some(space), []) => self.global_space = space,
            ("Fi" | "Fn", Some(bits), []) => self.function_pointer_align = Some(alignment(&[bits])?.abi),
            ("S", Some(_), []) | ("n", Some(_), _) | ("s", _, _) => {}
            ("ni", None, spaces @ [_, ..]) if !spaces.contains(&0) => self.non_integral.extend(spaces),
            ("a", None | Some(0), [_] | [_, _]) => {
                self.aggregate = alignment(&fields.iter().map(|&bits| bits.max(8)).collect::<Vec<_>>())?;
            }
            ("i", Some(width @ 1..), _) => set(&mut self.ints, width, alignment(&fields)?),
            ("f", Some(width @ 1..), _) => set(&mut self.floats, width, alignment(&fields)?),
            ("v", Some(width @ 1..), _) => set(&mut self.vectors, width, alignment(&fields)?),
            ("p" | "pu" | "pe" | "pue" | "peu", space, &[width @ 1..=1024, ref rest @ ..])
                if rest.len() <= 3 =>
            {
                let index_width =
                    Some(*rest.get(2).unwrap_or(&width)).filter(|index| (1..=width).contains(index))?;
                let (space, align) = (space.unwrap_or(0), alignment(&rest[..rest.len().min(2)])?);
                set(&mut self.pointers, space, PointerLayout { width, index_width, align });
                self.non_integral.extend((letters != "p").then_some(space));
            }
            _ => return None,
        }
        Some(())
    }
}

impl FromStr for DataLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut layout = Self { text: text.into(), ..Self::default() };
        for component in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(component).ok_or_else(|| format!("`{component}` is not valid in a data layout"))?;
        }
        Ok(layout)
    }
}

/// Reads `abi[:preferred]`, given in bits.
fn alignment(bits: &[u32]) -> Option<Alignment> {
    let (&[abi @ preferred] | &[abi, preferred]) = bits else { return None };
    let valid = abi >= 8 && abi <= preferred && abi.is_power_of_two() && preferred.is_power_of_two();
    valid.then_some(Alignment { abi: (abi / 8).into(), preferred: (preferred / 8).into() })
}

fn set<T, const N: usize>(table: &mut SmallVec<[(u32, T); N]>, key: u32, value: T) {
    match table.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => table[index].1 = value,
        Err(index) => table.insert(index, (key, value)),
    }
}

fn align_up(size: u64, align: u64) -> u64 {
    size.wrapping_add(align - 1) & !(align - 1)
}
