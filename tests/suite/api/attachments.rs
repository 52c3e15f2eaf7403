use serde_json::{Value, json};
use structout::api::{Api, Vertex};
use structout::{Attachment, ErrorKind};

use super::{Wire, request};

const URL: &str = "https://files.test/a?b=\"c\"";

/// The part that follows the text, or `null` if the API cannot take it.
fn part(wire: Wire, attachment: Attachment) -> Value {
    match wire.encode(&request().attach(attachment)) {
        Ok(sent) => {
            let body: Value = serde_json::from_slice(sent.body()).unwrap();
            let places = ["/messages/0/content/1", "/input/0/content/1", "/contents/0/parts/1"];
            places.iter().find_map(|place| body.pointer(place)).unwrap().clone()
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::BadRequest);
            Value::Null
        }
    }
}

fn parts(attachment: Attachment) -> [Value; 4] {
    Wire::ALL.map(|wire| part(wire, attachment.clone()))
}

#[test]
fn an_image_as_bytes() {
    let url = "data:image/png;base64,+/8=";
    assert_eq!(
        parts(Attachment::image(" Image/PNG", [0xfb, 0xff])),
        [
            json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "+/8="}}),
            json!({"type": "image_url", "image_url": {"url": url}}),
            json!({"type": "input_image", "image_url": url, "detail": "auto"}),
            json!({"inlineData": {"mimeType": "image/png", "data": "+/8="}}),
        ]
    );
}

#[test]
fn an_image_by_url() {
    assert_eq!(
        parts(Attachment::image_url("image/png", URL)),
        [
            json!({"type": "image", "source": {"type": "url", "url": URL}}),
            json!({"type": "image_url", "image_url": {"url": URL}}),
            json!({"type": "input_image", "image_url": URL, "detail": "auto"}),
            json!({"fileData": {"mimeType": "image/png", "fileUri": URL}}),
        ]
    );
}

#[test]
fn a_pdf_as_bytes() {
    let (pdf, url) = ("application/pdf", "data:application/pdf;base64,JVBERg==");
    assert_eq!(
        parts(Attachment::pdf("%PDF")),
        [
            json!({"type": "document", "source": {"type": "base64", "media_type": pdf, "data": "JVBERg=="}}),
            json!({"type": "file", "file": {"filename": "document.pdf", "file_data": url}}),
            json!({"type": "input_file", "filename": "document.pdf", "file_data": url}),
            json!({"inlineData": {"mimeType": pdf, "data": "JVBERg=="}}),
        ]
    );
}

#[test]
fn a_pdf_by_url_except_on_chat() {
    assert_eq!(
        parts(Attachment::pdf_url(URL)),
        [
            json!({"type": "document", "source": {"type": "url", "url": URL}}),
            Value::Null,
            json!({"type": "input_file", "file_url": URL}),
            json!({"fileData": {"mimeType": "application/pdf", "fileUri": URL}}),
        ]
    );
}

#[test]
fn an_empty_or_mistyped_attachment_is_refused() {
    for attachment in [
        Attachment::pdf(""),
        Attachment::pdf_url(" "),
        Attachment::image("png", "x"),
        Attachment::image("image/\"", "x"),
    ] {
        assert_eq!(parts(attachment), [const { Value::Null }; 4]);
    }
}

#[test]
fn vertex_takes_bytes_but_no_url() {
    let api = Vertex::new("p", "eu", || std::io::Result::Ok("t".to_owned())).unwrap();
    assert!(api.encode(&request().attach(Attachment::pdf("%PDF"))).is_ok());
    let error = api.encode(&request().attach(Attachment::pdf_url(URL))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadRequest);
}
