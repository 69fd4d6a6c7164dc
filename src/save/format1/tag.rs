//! The kinds of value that a save can record, with the numbers that the format gives them.

macro_rules! tags {
    ($($tag:ident = $byte:literal, $words:literal;)*) => {
        /// The first byte of a shape.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) enum Tag {
            #[default]
            $($tag = $byte),*
        }

        impl Tag {
            pub(crate) fn from_byte(byte: u8) -> Option<Self> {
                match byte {
                    $($byte => Some(Self::$tag),)*
                    _ => None,
                }
            }

            /// What error messages call it.
            pub(crate) fn words(self) -> &'static str {
                match self {
                    $(Self::$tag => $words),*
                }
            }
        }
    };
}

tags! {
    Unseen = 0, "nothing";
    Absent = 1, "a field left out";
    Unit = 2, "a unit";
    Bool = 3, "`bool`";
    U8 = 4, "`u8`";
    U16 = 5, "`u16`";
    U32 = 6, "`u32`";
    U64 = 7, "`u64`";
    U128 = 8, "`u128`";
    I8 = 9, "`i8`";
    I16 = 10, "`i16`";
    I32 = 11, "`i32`";
    I64 = 12, "`i64`";
    I128 = 13, "`i128`";
    F32 = 14, "`f32`";
    F64 = 15, "`f64`";
    Char = 16, "`char`";
    Str = 17, "a string";
    Bytes = 18, "bytes";
    Record = 19, "a registered type";
    Option = 20, "an option";
    Seq = 21, "a sequence";
    Map = 22, "a map";
    Tuple = 23, "a tuple or array";
    Struct = 24, "a struct";
    Enum = 25, "an enum";
    OneOf = 26, "one of several shapes";
}

impl Tag {
    /// Whether a value of this kind holds others.
    pub(crate) fn has_parts(self) -> bool {
        self as u8 >= Self::Record as u8
    }
}
