//! What every route on a problem starts from: the problem, the id, the head and the body.

use std::io;
use std::sync::Arc;

use axum::RequestPartsExt;
use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, RawPathParams, Request as HttpRequest};
use axum::http::Method;
use axum::http::request::Parts;
use futures_util::{StreamExt, TryStreamExt};

use super::app::App;
use super::conditional::{self, EntityTag};
use super::negotiate;
use super::url::UrlParameters;
use crate::engine::Upload;
use crate::error::{Code, Error};
use crate::formats::{Format, Shape, quote};
use crate::instances::{Id, Key};
use crate::ops::{Accepted, Request};
use crate::solvers::{PROBLEMS, Problem};

pub(super) struct Call {
    pub app: Arc<App>,
    pub problem: &'static Problem,
    /// `None` if the route has no id, and `Some(None)` if the path's is not well formed.
    id: Option<Option<Id>>,
    pub parts: Parts,
    pub upload: Upload,
}

impl FromRequest<Arc<App>> for Call {
    type Rejection = Error;

    async fn from_request(request: HttpRequest, app: &Arc<App>) -> Result<Self, Error> {
        let (mut parts, body) = request.into_parts();
        let path = parts.extract::<RawPathParams>().await;
        let path =
            path.map_err(|_| Error::not_found("the path is not UTF-8, so it names nothing"))?;
        let segment = |name| {
            path.iter()
                .find(|&(key, _)| key == name)
                .map(|(_, text)| text)
        };
        let problem = find_problem(segment("problem").unwrap_or_default())?;
        let id = segment("id").map(Id::parse);
        if id.is_none() || parts.method == Method::POST {
            conditional::check_untagged(&parts.headers)?;
        }
        Ok(Self {
            app: app.clone(),
            problem,
            id,
            parts,
            upload: upload(body),
        })
    }
}

impl Call {
    /// The id that the path names, if its route has one.
    pub fn id(&self) -> Result<Option<Id>, Error> {
        let detail = "there is no such instance: an id is the 32 lower-case hex digits that \
            creating it returned";
        let well_formed = |id: Option<Id>| id.ok_or_else(|| Error::not_found(detail));
        self.id.map(well_formed).transpose()
    }

    /// The instance that the path names, on a route that always names one.
    pub fn key(&self) -> Result<Key, Error> {
        Ok(Key {
            problem: self.problem,
            id: self.id()?.ok_or_else(Error::internal)?,
        })
    }

    /// What the body of a request for answers holds: a batch, or with no id an instance too.
    pub fn shape(&self) -> Shape {
        self.id.map_or(Shape::Solve, |_| Shape::Batch)
    }

    /// The URL's parameters on a route that reads values of `shape`. It knows the problem's
    /// parameter, `integers`, and the names in `more`.
    pub fn query_for(&self, shape: Shape, more: &[&'static str]) -> Result<UrlParameters, Error> {
        let parameter = shape.parameter(self.problem).map(|field| field.name);
        UrlParameters::parse(
            &self.parts,
            &[parameter.as_slice(), &["integers"], more].concat(),
        )
    }

    /// The URL's parameters on a route that gives answers, which knows the names in `more` too.
    pub fn query_for_answers(&self, more: &[&'static str]) -> Result<UrlParameters, Error> {
        let answer = self.problem.answers_with_shifts.then_some("answer");
        self.query_for(self.shape(), &[more, answer.as_slice()].concat())
    }

    /// The formats that the client likes best among those `offered`.
    pub fn accepted(&self, offered: &[Format]) -> Result<Accepted, Error> {
        negotiate::accepted(&self.parts.headers, offered)
    }

    /// The tag of the reply to this request, in `format`.
    pub fn entity_tag(&self, format: Format) -> EntityTag {
        EntityTag::new(&self.parts, format, self.app.cache_control.clone())
    }

    /// What the URL and the headers say of a body that is to have `shape`.
    pub fn request(&self, shape: Shape, query: &UrlParameters) -> Result<Request, Error> {
        Ok(Request {
            problem: self.problem,
            shape,
            parameter: query.parameter(self.problem)?,
            quoted: query.quoted()?,
            label: negotiate::label(&self.parts.headers, shape)?,
            column: query.text("column").map(str::to_owned),
            table: query.table()?,
            answer: query.choice("answer")?.unwrap_or_default(),
            wants_report: false,
        })
    }
}

fn find_problem(name: &str) -> Result<&'static Problem, Error> {
    let problem = PROBLEMS.into_iter().find(|problem| problem.name == name);
    problem.ok_or_else(|| {
        let name = quote(name.as_bytes());
        let known = PROBLEMS.map(|problem| problem.name).join(", ");
        Error::not_found(format!(
            "there is no problem {name}; the problems are {known}"
        ))
    })
}

fn upload(body: Body) -> Upload {
    let declared = body.size_hint().exact();
    Upload {
        length: declared.map(|length| usize::try_from(length).unwrap_or(usize::MAX)),
        chunks: body.into_data_stream().map_err(broken_body).boxed(),
    }
}

fn broken_body(error: axum::Error) -> Error {
    match error.into_inner().downcast::<io::Error>() {
        Ok(stall) if stall.kind() == io::ErrorKind::TimedOut => {
            Error::new(Code::Timeout, stall.to_string())
        }
        _ => Error::malformed("the body ended early, or its chunks are not well formed"),
    }
}
