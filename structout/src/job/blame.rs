//! What a failure may be due to.

use http::StatusCode;

use crate::{Error, ErrorKind};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blame {
    /// The model answered, but with no valid value.
    Output,
    /// The request was rejected.
    Request,
    /// It was rejected as a wrong model, schema or permission would be, which inputs mostly share.
    Setup,
    /// The key or the quota, which no input is to blame for.
    Account,
    /// The server or the connection, so that the same request can succeed later.
    Server,
}

impl Blame {
    pub(super) fn of(error: &Error) -> Self {
        use ErrorKind::*;
        match (error.kind(), error.status()) {
            _ if error.is_quota_spent() => Self::Account,
            (Auth | BadRequest, Some(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)) => Self::Setup,
            (SchemaRejected, _) => Self::Setup,
            (Auth, _) => Self::Account,
            (Refused | Truncated | Invalid, _) => Self::Output,
            (Canceled | Protocol, _) => Self::Server,
            _ if error.is_transient() => Self::Server,
            _ => Self::Request,
        }
    }

    /// Whether such a failure is final once it is known to be its input's own.
    pub(super) fn can_be_final(self) -> bool {
        matches!(self, Self::Output | Self::Request | Self::Setup)
    }

    /// Whether such a failure most often meets every input.
    pub(super) fn is_shared(self) -> bool {
        matches!(self, Self::Setup | Self::Account)
    }
}
