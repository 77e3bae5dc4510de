//! Just enough HTTP/1.1 for the mocks: one request a connection, one thread a connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result};
use serde_json::Value;

pub struct Request {
    pub method: String,
    pub path: String,
    pub authorization: String,
    /// `Null` when the body is not JSON.
    pub body: Value,
}

pub struct Response {
    status: &'static str,
    content_type: &'static str,
    pub body: String,
}

impl Response {
    pub fn json(body: &Value) -> Self {
        Self { status: "200 OK", content_type: "application/json", body: body.to_string() }
    }

    pub fn empty(status: &'static str) -> Self {
        Self { status, content_type: "text/plain", body: String::new() }
    }

    /// Server-sent events, each named after its `type` where it has one.
    pub fn events(events: &[Value]) -> Self {
        let render = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        Self { status: "200 OK", content_type: "text/event-stream", body: events.iter().map(render).collect() }
    }
}

pub fn serve(port: u16, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("listen on port {port}"))?;
    let handler = Arc::new(handler);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let handler = Arc::clone(&handler);
            // An agent that hangs up early is no fault of the mock's.
            thread::spawn(move || exchange(&stream, &*handler).ok());
        }
    });
    Ok(())
}

fn exchange(mut stream: &TcpStream, handler: &dyn Fn(&Request) -> Response) -> io::Result<()> {
    let Response { status, content_type, body } = handler(&read_request(&mut BufReader::new(stream))?);
    let length = body.len();
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n");
    stream.write_all(format!("{head}Connection: close\r\n\r\n{body}").as_bytes())
}

fn read_request(input: &mut impl BufRead) -> io::Result<Request> {
    let first = read_line(input)?;
    let mut words = first.split(' ').map(str::to_owned);
    let (method, path) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let (mut authorization, mut length, mut chunked) = (String::new(), 0, false);
    while let Some((name, value)) = read_line(input)?.split_once(':') {
        match name.to_ascii_lowercase().as_str() {
            "authorization" => authorization = value.trim().to_owned(),
            "content-length" => length = value.trim().parse().map_err(io::Error::other)?,
            "transfer-encoding" => chunked = true,
            _ => {}
        }
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    while chunked {
        let size = u64::from_str_radix(&read_line(input)?, 16).map_err(io::Error::other)?;
        input.take(size).read_to_end(&mut body)?;
        read_line(input)?;
        chunked = size > 0;
    }
    Ok(Request { method, path, authorization, body: serde_json::from_slice(&body).unwrap_or_default() })
}

fn read_line(input: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    Ok(line.trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_plain_and_chunked_bodies() {
        for rest in [
            "Content-Length: 7\r\n\r\n{\"a\":1}",
            "Transfer-Encoding: chunked\r\n\r\n3\r\n{\"a\r\n4\r\n\":1}\r\n0\r\n\r\n",
        ] {
            let text = format!("POST /mcp HTTP/1.1\r\nauthorization: Bearer x\r\n{rest}");
            let request = read_request(&mut text.as_bytes()).unwrap();
            assert_eq!((request.path.as_str(), request.authorization.as_str()), ("/mcp", "Bearer x"));
            assert_eq!(request.body["a"], 1);
        }
    }
}
