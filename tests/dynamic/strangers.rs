//! Schemas that are faulty or hostile.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::ErrorKind::WouldBlock;
use std::net::TcpListener;

use serde_json::{Map, Value, json};
use structout::provider::{Anthropic, OpenAi};
use structout::{DynamicSchema, ErrorKind};

use crate::{holding, schema};

#[track_caller]
fn assert_refused(text: impl ToString, kind: ErrorKind, cause: &str) {
    let error = DynamicSchema::new(text.to_string()).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
}

#[test]
fn no_reference_is_fetched() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("referred.json");
    std::fs::write(&file, "{}").unwrap();
    for address in [
        format!("http://{}/a.json", server.local_addr().unwrap()),
        format!("file://{}", file.display()),
    ] {
        assert_refused(json!({"not": {"$ref": address}}), ErrorKind::BadRequest, "`$ref`");
        assert_refused(
            json!({"$id": address, "$ref": "referred2.json"}),
            ErrorKind::BadRequest,
            "`$ref`",
        );
        assert_refused(json!({"$schema": address}), ErrorKind::BadRequest, "`$schema`");
    }
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), WouldBlock);
}

#[test]
fn a_faulty_schema_gets_its_cause() {
    for (text, cause) in [
        ("", "complete JSON"),
        (r#"{"type":"text"}"#, "/type"),
        (r#"{"properties":{"a":{},"a":{}}}"#, "#/properties has a key twice"),
        (r##"{"$ref":"#/$defs/missing"}"##, "/$defs/missing"),
        (r#"{"allOf":[{"type":"string"},{"type":"integer"}]}"#, "no value fits"),
        (r#"{"not":{"$serde_json::private::RawValue":"{}"}}"#, "$serde_json::"),
        (r#"{"pattern":"(?=a"}"#, "/pattern is invalid"),
        (r#"{"patternProperties":{"a(?=b":{}}}"#, "is invalid"),
    ] {
        assert_refused(text, ErrorKind::BadRequest, cause);
    }
    assert!(DynamicSchema::new("\u{feff}\r\n{\r\n}\r\n").is_ok());
}

#[test]
fn a_pattern_that_would_backtrack_is_run() {
    let form = holding(json!({"type": "string", "pattern": "^(a+)+$"}));
    assert!(form.parse::<OpenAi>(&json!({"x": "a".repeat(10_000) + "b"}).to_string()).is_err());
}

/// Each definition is `link` around a reference to the next.
fn chain(length: usize, link: fn(Value) -> Value) -> Value {
    let definition =
        |at: usize| (at.to_string(), link(json!({"$ref": format!("#/$defs/{}", at + 1)})));
    let all: Map<_, _> = (0..length)
        .map(definition)
        .chain([(length.to_string(), json!({"type": "integer"}))])
        .collect();
    json!({"$defs": all, "$ref": "#/$defs/0"})
}

#[test]
fn limits_are_refused_and_what_is_just_within_them_is_read() {
    assert_refused(json!({"description": "a".repeat(1 << 20)}), ErrorKind::TooLarge, "1 MiB");
    assert_refused("[".repeat(100_000), ErrorKind::TooLarge, "nests too deeply");
    let doublings: [fn(Value) -> Value; 4] = [
        |next| json!({"properties": {"a": next, "b": next}}),
        |next| json!({"allOf": [next, next]}),
        |next| json!({"anyOf": [{"items": next}, {"additionalProperties": next}]}),
        |next| json!({"type": "integer", "if": next, "not": next}),
    ];
    for link in doublings {
        assert_refused(chain(30, link), ErrorKind::TooLarge, "200,000 subschemas");
        assert!(schema(chain(10, link)).parse::<OpenAi>("true").is_err());
    }
    assert_refused(chain(5000, |next| next), ErrorKind::TooLarge, "100 subschemas deep");
    assert_eq!(schema(chain(98, |next| next)).parse::<OpenAi>("1").unwrap(), 1);
    let lists = schema(chain(49, |next| json!({"type": "array", "items": next})));
    assert!(lists.parse::<OpenAi>("[[[1]]]").is_err());
}

#[test]
fn what_would_take_minutes_is_refused_or_quick() {
    let closed = |next| json!({"allOf": [next], "unevaluatedProperties": false});
    assert_refused(chain(13, closed), ErrorKind::TooLarge, "more than 12 deep");
    assert_eq!(schema(chain(12, closed)).parse::<OpenAi>("1").unwrap(), 1);

    let part =
        |at| json!({"properties": {format!("p{at}"): {}}, "additionalProperties": {"minimum": 0}});
    assert_refused(
        json!({"allOf": Vec::from_iter((0..9000).map(part))}),
        ErrorKind::TooLarge,
        "too large",
    );
    let names = Vec::from_iter((0..40_000).map(|at| format!("v{at}")));
    let cases = Vec::from_iter(names[..1000].iter().map(|name| json!({"const": name})));
    assert_refused(json!({"enum": names, "anyOf": cases}), ErrorKind::TooLarge, "too large");
    schema(json!({"allOf": Vec::from_iter((0..40_000).map(|at| json!({"minimum": at})))}));

    let mut routes = chain(15, |next| json!({"allOf": [next, next]}));
    routes["$defs"]["15"] = json!({"minimum": 5});
    let routes = schema(json!({"$defs": routes["$defs"], "items": {"$ref": "#/$defs/0"}}));
    let error = routes.parse::<OpenAi>(&json!(vec![1; 200]).to_string()).unwrap_err();
    assert!(error.to_string().contains("/0: must be at least 5"), "{error}");
}

#[test]
fn a_schema_that_is_too_long_with_all_its_levels_gets_fewer() {
    let mut long = chain(24, |next| {
        let about = json!({"type": "string", "description": "a".repeat(5000)});
        json!({"properties": {"about": about, "next": next}, "required": ["next"]})
    });
    let entries = (0..20).map(|at| (format!("p{at}"), json!({"$ref": format!("#/$defs/{at}")})));
    long = json!({"$defs": long["$defs"], "properties": Map::from_iter(entries)});
    assert_eq!(schema(long).parse::<OpenAi>("{}").unwrap(), json!({}));
}

#[test]
fn a_schema_that_is_only_itself_ends() {
    for text in [
        r##"{"$ref":"#"}"##,
        r##"{"allOf":[{"$ref":"#"}]}"##,
        r##"{"anyOf":[{"$ref":"#"},{"$ref":"#"},{"type":"integer"}]}"##,
    ] {
        assert_eq!(DynamicSchema::new(text).unwrap().parse::<OpenAi>("1").unwrap(), 1, "{text}");
    }
}

#[test]
fn a_deep_value_under_recursive_unions_is_judged() {
    let list = |most: u8| json!({"type": "array", "items": {"$ref": "#"}, "maxItems": most});
    let form = schema(json!({"anyOf": [list(1), list(2), {"type": "integer", "minimum": 1}]}));
    let nested = |inner| format!("{}{inner}{}", "[".repeat(60), "]".repeat(60));
    assert!(form.parse::<OpenAi>(&nested(1)).is_ok());
    let fault = |form: &DynamicSchema| {
        form.parse::<OpenAi>(&nested(0)).unwrap_err().violations().unwrap().to_string()
    };
    assert_eq!(fault(&form), "/0".repeat(60) + ": must be at least 1");
    let twice = json!({"items": {"$ref": "#"}});
    let merged =
        schema(json!({"type": ["array", "integer"], "minimum": 1, "allOf": [twice, twice]}));
    assert_eq!(fault(&merged), fault(&form));
}

#[test]
fn the_deepest_value_under_the_longest_chain_fits_the_stack() {
    let mut long = chain(45, |next| json!({"allOf": [next]}));
    long["$defs"]["45"] = json!({"type": "array", "items": {"$ref": "#"}, "minItems": 1});
    let empty_at_the_end = format!("{}{}", "[".repeat(125), "]".repeat(125));
    assert_eq!(
        schema(long).parse::<OpenAi>(&empty_at_the_end).unwrap_err().kind(),
        ErrorKind::Invalid
    );
}

thread_local!(static HELD: Cell<isize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes that this thread holds after making, using and dropping `count` schemas that all differ.
fn bytes_left_by(count: usize) -> isize {
    let cycle = |index: usize| {
        let key = format!("k{index}");
        let form = schema(json!({"properties": {
            &key: {"type": "string", "pattern": format!("^a{index}$")}, "next": {"$ref": "#"}, "tag": {"enum": [key]},
        }}));
        assert!(form.parse::<Anthropic>(&json!({key: "b", "next": "{}"}).to_string()).is_err());
    };
    (0..3).for_each(cycle);
    let before = HELD.get();
    (3..3 + count).for_each(cycle);
    HELD.get() - before
}

#[test]
fn a_dropped_schema_leaves_nothing() {
    // jsonschema keeps the last few pointers that it has built.
    assert!(bytes_left_by(200) < 200);
}

#[test]
#[ignore = "takes minutes without optimisation"]
fn a_hundred_thousand_dropped_schemas_leave_nothing() {
    assert!(bytes_left_by(100_000) < 200);
}
