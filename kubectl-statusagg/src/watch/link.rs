//! A connection to one cluster that outlives its credentials.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, watch},
    time::Instant,
};

use crate::{
    cluster::{self, Access, Cause, Cluster},
    model::Timestamp,
};

/// An expired certificate looks like any broken connection, and a retired account like a missing
/// right. So those too lead to a new login, but seldom: each one runs the credential plugin.
const RELOGIN_WHEN_BROKEN: Duration = Duration::from_secs(60);
const RELOGIN_WHEN_REFUSED: Duration = Duration::from_secs(2);

/// Shared by all the feeds of one cluster.
#[derive(Clone)]
pub struct Link {
    name: Arc<str>,
    /// For the next login.
    access: watch::Sender<Access>,
    timeout: Duration,
    login: Arc<Mutex<Login>>,
}

enum Login {
    NotYet,
    Tried {
        at: Instant,
        result: Box<Result<Cluster, cluster::Error>>,
    },
    Spent,
}

impl Link {
    pub fn new(access: Access, timeout: Duration) -> Self {
        Self {
            name: access.name.as_str().into(),
            access: watch::Sender::new(access),
            timeout,
            login: Arc::new(Mutex::new(Login::NotYet)),
        }
    }

    /// Goes on with a connection that is already made.
    pub fn of(cluster: &Cluster) -> Self {
        let login = Login::Tried {
            at: Instant::now(),
            result: Box::new(Ok(cluster.clone())),
        };
        Self {
            login: Arc::new(Mutex::new(login)),
            ..Self::new(cluster.access().clone(), cluster.timeout())
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Has the next login, if one is ever needed, go this way.
    pub fn redirect(&self, access: Access) {
        self.access.send_replace(access);
    }

    pub async fn cluster(&self) -> Result<Cluster, cluster::Error> {
        let mut login = self.login.lock().await;
        let access = match &*login {
            Login::Tried { result, .. } if !(**result).as_ref().is_ok_and(has_expired) => {
                return (**result).clone();
            }
            Login::NotYet => self.access.borrow().clone(),
            Login::Tried { .. } | Login::Spent => self.access.borrow().clone().reloaded(),
        };
        let result = access.connect(self.timeout).await;
        *login = Login::Tried {
            at: Instant::now(),
            result: Box::new(result.clone()),
        };
        result
    }

    /// Has the next use log in again, if that might help with this error.
    pub fn failed(&self, error: &cluster::Error) {
        let patience = match (&error.cause, error.code()) {
            (_, Some(401)) | (Cause::Credentials | Cause::Configuration(_), _) => {
                RELOGIN_WHEN_REFUSED
            }
            (Cause::Transport(_) | Cause::Timeout(_), _) | (_, Some(403)) => RELOGIN_WHEN_BROKEN,
            _ => return,
        };
        // If it is locked, a login is under way.
        if let Ok(mut login) = self.login.try_lock()
            && matches!(*login, Login::Tried { at, .. } if at.elapsed() >= patience)
        {
            *login = Login::Spent;
        }
    }
}

fn has_expired(cluster: &Cluster) -> bool {
    cluster
        .client()
        .valid_until()
        .is_some_and(|end| end <= Timestamp::now())
}
