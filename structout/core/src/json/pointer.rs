use std::fmt::Write;

/// The length past which a pointer is not copied for further faults or repairs. Such a pointer
/// holds a runaway key from the model.
pub const LONG_POINTER: usize = 1024;

/// One step of a JSON Pointer.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub fn push_step(pointer: &mut String, step: Step<'_>) {
    // Writing to a `String` cannot fail.
    let _ = match step {
        Step::Key(key) => write!(pointer, "/{}", key.replace('~', "~0").replace('/', "~1")),
        Step::Index(index) => write!(pointer, "/{index}"),
    };
}

/// The key or the index that one step of a pointer spells.
pub fn unescape_step(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

pub fn pointer_of<'a>(steps: impl IntoIterator<Item = Step<'a>>) -> String {
    let mut pointer = String::new();
    for step in steps {
        push_step(&mut pointer, step);
    }
    pointer
}
