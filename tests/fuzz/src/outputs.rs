//! Outputs that between them take every path through the parser.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};
use structout::{Streamable, StructuredOutput};

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput, Streamable)]
        #[structout(show_partial)]
        #[structout(providers(openai))]
        $item
    )*};
}

outputs! {
    pub struct Plain {
        #[serde(alias = "name")]
        pub title: String,
        pub count: i64,
        pub note: Option<String>,
        pub level: Level,
        #[structout(inner(range(max = 200)))]
        pub marks: Vec<u8>,
        pub hosts: Vec<Host>,
    }
    #[derive(Eq, PartialOrd, Ord)]
    pub enum Level { Low, #[serde(alias = "top")] High }
    pub struct Host { pub address: Ipv4Addr, pub up: bool }

    pub struct Tagged { pub internal: Vec<Internal>, pub adjacent: Vec<Adjacent>, pub external: Vec<External> }
    #[serde(tag = "kind")]
    pub enum Internal { Go { to: String, then: Option<Box<Internal>> }, Ping(Host), Nested(Adjacent), #[serde(other)] Stop }
    #[serde(tag = "t", content = "c")]
    pub enum Adjacent { Text(String), #[structout(reshape)] Pair(u8, String), Named { a: String }, Nothing }
    pub enum External { Unit, Text(String), Named { a: f32, b: String } }

    #[serde(untagged)]
    pub enum Untagged { Count(u32), Level(Level), Words(String), Point { x: i8, y: String }, Many(Vec<Untagged>), Nothing }
    #[serde(tag = "kind")]
    pub enum Mixed { Go { to: String }, Stop, #[serde(untagged)] Words(String), #[serde(untagged)] Left { left: String } }
    pub struct Loose { pub untagged: Vec<Untagged>, pub mixed: Vec<Mixed> }

    pub struct Flat { pub id: Id, #[serde(flatten)] pub host: Host, #[serde(flatten)] pub step: Side, #[serde(flatten)] pub corner: Corner }
    pub struct Id(pub String);
    #[serde(tag = "kind")]
    pub enum Side { Go { to: String }, Stop }
    #[serde(untagged)]
    pub enum Corner { Left { left: String }, Right { right: String } }

    pub struct Tables {
        #[structout(reshape)]
        pub names: BTreeMap<String, String>,
        #[structout(reshape)]
        pub ids: BTreeMap<i8, (String, char)>,
        #[structout(reshape)]
        pub levels: BTreeMap<Level, Option<[u8; 2]>>,
    }

    #[serde(tag = "kind")]
    pub enum Step { Go { to: Option<String>, speed: f32, level: Level }, Ping(Host), Do { act: Act, then: Vec<Step> }, Stop }
    #[serde(tag = "t", content = "c")]
    pub enum Act { Text(Option<String>), Named { a: External }, Nothing }

    pub struct Tree { pub text: String, pub children: Vec<Tree> }
}
