//! How much input is accepted. Anything past a limit is refused with a message.

/// Bytes in one file.
pub const FILE_SIZE: usize = 1 << 30;

/// Levels of types, constants and inline metadata inside one another.
pub const NESTING: u32 = 200;

/// Bits in an integer type.
pub const INT_WIDTH: u32 = 1 << 16;

/// Lanes in a vector type.
pub const VECTOR_LEN: u32 = 1 << 16;

/// Types in a named type with all the names in it spelled out. An array's element counts once.
pub const TYPE_PARTS: u64 = 1 << 20;
