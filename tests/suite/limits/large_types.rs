// Types exactly at each limit. `tests/ui/limits.rs` includes them too, and adds one to each.

/// Structs that each hold the next one in every listed field. The last name is a type already.
macro_rules! chain {
    ($providers:tt $fields:tt $last:ident) => {};
    ($providers:tt [$($field:ident)*] $name:ident $next:ident $($rest:ident)*) => {
        #[derive(structout::StructuredOutput)]
        #[structout(providers $providers)]
        struct $name { $($field: Box<$next>),* }
        chain!($providers [$($field)*] $next $($rest)*);
    };
}

/// A struct with many fields of one type.
macro_rules! wide {
    ($name:ident: $ty:ty, $($field:ident)*) => {
        #[derive(structout::StructuredOutput)]
        struct $name { $($field: $ty),* }
    };
}

/// An enum of plain labels.
macro_rules! labels {
    ($name:ident: $($label:ident)*) => {
        #[derive(structout::StructuredOutput)]
        enum $name { $($label),* }
    };
}

// The numbers in these names count through every level: four fields of nine properties make 40.
chain!((anthropic, openai, gemini) [a] Depth10 D9 D8 D7 D6 D5 D4 D3 D2 D1 bool);

chain!((anthropic, gemini) [a] Depth50
    D49 D48 D47 D46 D45 D44 D43 D42 D41 D40 D39 D38 D37 D36 D35 D34 D33 D32 D31 D30 D29 D28 D27
    D26 D25 D24 D23 D22 D21 D20 D19 D18 D17 D16 D15 D14 D13 D12 D11 Depth10
);

wide!(Properties9: bool, a b c d e f g h i);
wide!(Properties40: Properties9, a b c d);
wide!(Properties82: Properties40, a b);
wide!(Properties249: Properties82, a b c);
wide!(Properties5000: Properties249, a b c d e f g h i j k l m n o p q r s t);

labels!(Values10: A B C D E F G H I J);
wide!(Values100: Values10, a b c d e f g h i j);
wide!(Values1000: Values100, a b c d e f g h i j);

wide!(Characters106: bool,
    xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
    yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy
);
wide!(Characters856: Characters106, a b c d e f g h);
wide!(Characters5999: Characters856, a b c d e f g);
wide!(Characters120000: Characters5999, a b c d e f g h i j k l m n o p q r s t);

wide!(Unions15InOneObject: Option<bool>, a b c d e f g h i j k l m n o);
wide!(Unions8: Option<bool>, a b c d e f g h);
wide!(Unions16: Unions8, a b);
