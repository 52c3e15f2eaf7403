use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Deserialize, StructuredOutput)]
struct Direct {
    replies: Vec<Direct>,
    quoted: Option<Box<Self>>,
}

#[derive(Deserialize, StructuredOutput)]
struct Comment {
    replies: Vec<Thread>,
}

#[derive(Deserialize, StructuredOutput)]
struct Thread {
    comments: Vec<Comment>,
}

#[derive(Deserialize, StructuredOutput)]
struct HoldsACycle {
    thread: Thread,
}

#[derive(Deserialize, StructuredOutput)]
enum Expression {
    Number(f64),
    Negate(Box<Expression>),
    Add { left: Box<Expression>, right: Box<Expression> },
}

#[derive(Deserialize, StructuredOutput)]
struct Tree<T> {
    value: T,
    children: Vec<Tree<T>>,
}

#[derive(Deserialize, StructuredOutput)]
struct HoldsAGenericCycle {
    tree: Tree<u8>,
}

#[derive(Deserialize, StructuredOutput)]
struct Page<T> {
    items: Vec<T>,
}

#[derive(Deserialize, StructuredOutput)]
struct Folder {
    folders: Option<Page<Folder>>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(openai, gemini))]
struct Required {
    children: Vec<Required>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(openai))]
struct Nest(Vec<Nest>);

#[derive(Deserialize, StructuredOutput)]
#[structout(max_depth = 3)]
struct NoDefault {
    children: Vec<NoDefault>,
    next: Box<NoDefault>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(max_depth = 3)]
enum Endless {
    Left(Box<Endless>),
    Right(Box<Endless>),
}

#[derive(Deserialize, StructuredOutput)]
#[serde(untagged)]
#[structout(providers(openai))]
enum Itself {
    Again(Box<Itself>),
}

fn main() {}
