//! One connection, in HTTP/2 or HTTP/1.1. The former is h2's own: hyper's layer over it would add
//! a task and a queue, a tenth of all that an idle member takes.

use std::io;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use http::{Request, Response, Uri, header};
use http_body_util::{BodyExt, Full};
use hyper::{client::conn::http1, rt};
use hyper_util::{client::legacy::connect, rt::TokioIo};
use tokio::{sync::Mutex, task::JoinHandle};
use tower::BoxError;

pub type Body = stream::BoxStream<'static, io::Result<Bytes>>;

/// How much the server may send before it hears from us. The default, 64 KiB, starves a long link.
const WINDOW: u32 = 4 << 20;

pub enum Connection {
    Http1(Mutex<http1::SendRequest<Full<Bytes>>>),
    Http2(
        h2::client::SendRequest<Bytes>,
        JoinHandle<Result<(), h2::Error>>,
    ),
}

impl Connection {
    /// `streams` are assumed to be allowed until the server has said how many are.
    pub async fn open(
        link: impl rt::Read + rt::Write + connect::Connection + Unpin + Send + 'static,
        streams: usize,
    ) -> Result<Self, BoxError> {
        if !link.connected().is_negotiated_h2() {
            let (sender, driver) = http1::handshake(link).await?;
            tokio::spawn(driver);
            return Ok(Self::Http1(sender.into()));
        }
        let (sender, driver) = h2::client::Builder::new()
            .initial_max_send_streams(streams)
            .initial_window_size(WINDOW / 2)
            .initial_connection_window_size(WINDOW)
            .max_header_list_size(16 << 10)
            .enable_push(false)
            .handshake(TokioIo::new(link))
            .await?;
        Ok(Self::Http2(sender, tokio::spawn(driver)))
    }

    pub fn streams(&self) -> usize {
        match self {
            Self::Http1(_) => 1,
            Self::Http2(sender, _) => sender.current_max_send_streams(),
        }
    }

    pub fn is_closed(&self) -> bool {
        match self {
            Self::Http1(sender) => sender.try_lock().is_ok_and(|sender| sender.is_closed()),
            Self::Http2(_, driver) => driver.is_finished(),
        }
    }

    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Body>, BoxError> {
        let (mut head, body) = request.into_parts();
        match self {
            Self::Http1(sender) => {
                let url = std::mem::take(&mut head.uri).into_parts();
                let host = url.authority.and_then(|host| host.as_str().parse().ok());
                head.headers.extend(host.map(|host| (header::HOST, host)));
                head.uri = url.path_and_query.map(Uri::from).unwrap_or_default();
                let mut sender = sender.lock().await;
                sender.ready().await?;
                let response = sender.send_request(Request::from_parts(head, body.into()));
                let chunks = response.await?.map(BodyExt::into_data_stream);
                Ok(chunks.map(|it| it.map_err(io::Error::other).boxed()))
            }
            Self::Http2(sender, _) => {
                let has_body = !body.is_empty();
                if has_body {
                    head.headers
                        .insert(header::CONTENT_LENGTH, body.len().into());
                }
                let (request, mut sender) =
                    (Request::from_parts(head, ()), sender.clone().ready().await?);
                let (response, mut upload) = sender.send_request(request, !has_body)?;
                if has_body {
                    upload.send_data(body, true)?;
                }
                Ok(response.await?.map(chunks))
            }
        }
    }
}

fn chunks(mut body: h2::RecvStream) -> Body {
    let chunks = stream::poll_fn(move |context| {
        body.poll_data(context).map_ok(|chunk| {
            let _ = body.flow_control().release_capacity(chunk.len());
            chunk
        })
    });
    chunks.map_err(io::Error::other).boxed()
}
