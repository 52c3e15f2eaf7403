use serde::Deserialize;
use structout::{StructuredOutput, Tools};

macro_rules! tools {
    ($name:ident: $($tool:ident)*) => {
        #[derive(Deserialize, Tools)]
        enum $name { $(/** A tool. */ $tool),* }
    };
}
tools!(Many: A B C D E F G H I J K L M N O P Q R S T U);

type Maybe = Option<bool>;

#[derive(Deserialize, StructuredOutput)]
struct Eight { a: Maybe, b: Maybe, c: Maybe, d: Maybe, e: Maybe, f: Maybe, g: Maybe, h: Maybe }

#[derive(Deserialize, Tools)]
enum Seventeen {
    /// Find it.
    Find(Eight),
    /// Close it.
    Close(Eight),
    /// Ask for help.
    Escalate { reason: Maybe },
}

#[derive(Deserialize, Tools)]
enum Nine {
    /// Find it.
    Find(Eight),
    /// Ask for help.
    Escalate { reason: Maybe },
}
const _: () = structout::assert_tools::<Eight, Nine>();

// One tool that is too large is reported at that tool alone.
#[derive(Deserialize, Tools)]
enum OneLarge {
    /// Find it.
    Find { first: Eight, second: Eight, third: Maybe },
    /// Ask for help.
    Escalate { reason: Maybe },
}

fn main() {}
