//! A type that only just compiles still passes the checker.

use crate::sharing::Code;
use structout_conformance::case;

type Maybe = Option<bool>;
types! {
    struct Five { a: Maybe, b: Maybe, c: Maybe, d: Maybe, e: Maybe }
    struct Sixteen { a: Five, b: Five, c: Five, d: Maybe }
}
case!(sixteen_unions: Sixteen);

types! { struct In<T> { x: T } }
type EightDown<T> = In<Vec<In<Vec<In<Vec<In<In<In<In<In<T>>>>>>>>>>>;
case!(ten_levels: EightDown<In<In<Maybe>>>);

types! {
    struct Ends {
        from: Code,
        /// Where it ends.
        to: Code,
    }
}
case!(a_described_reference_adds_no_eleventh_level: EightDown<In<Ends>>, has("Where it ends."));

type Listed<T> = In<Option<Vec<T>>>;
case!(lists_and_options_are_no_levels: Listed<Listed<Listed<In<Maybe>>>>);
