//! The sizes of a schema that providers limit.

/// Declares each measure with its field in [`Totals`], and how a part's number joins the whole's.
/// The const evaluator is several times faster at fields than at a loop over an array.
macro_rules! measures {
    ($($(#[$doc:meta])* $measure:ident in $field:ident, by $join:ident;)*) => {
        #[derive(Clone, Copy)]
        pub enum Measure {
            $($(#[$doc])* $measure,)*
        }

        impl Measure {
            pub const ALL: &[Self] = &[$(Self::$measure),*];
        }

        /// A number for each [`Measure`].
        #[derive(Clone, Copy)]
        #[cfg_attr(test, derive(Debug, PartialEq))]
        pub struct Totals {
            $($field: u64,)*
        }

        impl Totals {
            pub const fn all(value: u64) -> Self {
                Self { $($field: value,)* }
            }

            pub const fn get(&self, measure: Measure) -> u64 {
                match measure {
                    $(Measure::$measure => self.$field,)*
                }
            }

            pub const fn set(&mut self, measure: Measure, value: u64) {
                match measure {
                    $(Measure::$measure => self.$field = value,)*
                }
            }

            pub const fn count(&mut self, measure: Measure, more: u64) {
                let total = match measure {
                    $(Measure::$measure => &mut self.$field,)*
                };
                sum!(*total, more);
            }

            pub const fn raise(&mut self, measure: Measure, value: u64) {
                match measure {
                    $(Measure::$measure => most!(self.$field, value),)*
                }
            }

            pub(crate) const fn raise_all(&mut self, other: &Self) {
                $(most!(self.$field, other.$field);)*
            }

            pub(crate) const fn is_within(&self, limits: &Self) -> bool {
                $(self.$field <= limits.$field)&&*
            }

            /// Takes in a part that lies `level` levels down.
            pub const fn include(&mut self, part: &Self, level: u64) {
                most!(self.depth, level + part.depth);
                $(if let value @ 1.. = part.$field {
                    $join!(self.$field, value);
                })*
            }
        }
    };
}

/// The value at which counts stop growing, as shared types can double them at each level. It is a
/// macro because the const evaluator looks a named constant up at each use.
macro_rules! countless {
    () => {
        0x100_0000_0000
    };
}

macro_rules! sum {
    ($total:expr, $more:expr) => {
        if $total < countless!() {
            $total += $more;
        }
    };
}

macro_rules! most {
    ($total:expr, $value:expr) => {
        if $value > $total {
            $total = $value;
        }
    };
}

measures! {
    /// One level for each property, `items` and `anyOf`.
    Depth in depth, by most;
    /// The most objects that lie one inside another, the outermost included.
    NestedObjects in nested_objects, by most;
    Properties in properties, by sum;
    EnumValues in enum_values, by sum;
    /// The characters in all keys, definition names and enum values.
    Characters in characters, by sum;
    /// The most characters in one enum of many values.
    LargeEnum in large_enum, by most;
    Unions in unions, by sum;
    UnionsInOneObject in unions_in_one_object, by most;
    /// The sum of every `maxItems`. If the sum is past the limit, they are described and not sent.
    MaxItems in max_items, by sum;
    /// How many of the `maxItems` are on `enforced` fields.
    EnforcedMaxItems in enforced_max_items, by sum;
    /// Places that are nested or merged too deeply to describe.
    Tangles in tangles, by sum;
    /// Occurrences of the output's own type.
    RootUses in root_uses, by sum;
    /// Uses of a `choice`, whose values are not counted yet.
    Choices in choices, by sum;
    /// Fields for which a request's schema says more than a constant one can.
    Absences in absences, by sum;
}

impl Totals {
    pub const ZERO: Self = Self::all(0);

    pub(crate) const COUNTLESS: u64 = countless!();
}
