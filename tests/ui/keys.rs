use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Deserialize, StructuredOutput)]
#[structout(provider(openai), colour = "red")]
struct Misspelt {
    #[structout(lenght(min = 1))]
    name: String,
    #[structout(range(minimum = 1, mx = 5))]
    stars: u8,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(range(min = 1))]
enum Misplaced {
    #[structout(unique)]
    Tags(Vec<String>),
    Fields {
        #[structout(max_depth = 3)]
        a: u8,
        #[structout(min = 1)]
        b: u8,
        #[structout(length(exclusive_min = 1), inner(reshape))]
        c: Vec<String>,
    },
}

#[derive(Deserialize, StructuredOutput)]
#[structout(name = "support ticket", providers(antropic, mistral), max_depth = 0)]
struct Malformed {
    #[structout]
    a: u8,
    #[structout(range = 5, unique = true)]
    b: u8,
    #[structout(range())]
    c: u8,
    #[structout(pattern = 5)]
    d: String,
    #[structout(length(min = 1), length(max = 5))]
    e: String,
    #[structout("email")]
    f: String,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers())]
struct ForNobody {
    a: u8,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(open_ai))]
struct MisspeltProvider {
    next: Option<Box<MisspeltProvider>>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(maxdepth = 3)]
struct MisspeltDepth {
    next: Option<Box<MisspeltDepth>>,
}

#[derive(Deserialize, StructuredOutput)]
struct HoldsMistakes {
    provider: MisspeltProvider,
    nobody: ForNobody,
    misspelt: Misspelt,
}

#[derive(Deserialize, StructuredOutput)]
struct WithoutEffect {
    #[serde(skip)]
    #[structout(range(min = 1))]
    cached: u8,
    #[structout(enforced)]
    plain: u8,
    #[structout(enforced, custom = is_even)]
    even: u8,
    #[structout(reshape)]
    list: Vec<u8>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(max_depth = 3)]
struct NothingToLeaveOut(u8);

fn is_even(_: &u8) -> Result<(), String> {
    Ok(())
}

fn main() {}
