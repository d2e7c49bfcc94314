//! The feeds of one mirror: starting them, and telling whose news is whose.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use tokio::{sync::mpsc, task::JoinSet};

use super::survey::Survey;
use crate::{
    cluster::Query,
    model::{Key, Object, Resource},
    watch::{Feed, Link, News, Patience, strays},
};

/// What a feed follows. The numbers are indexes of kinds and members.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Hub {
        kind: usize,
    },
    Member {
        kind: usize,
        member: usize,
    },
    /// Karmada's bindings, of namespaced objects or of the others.
    Bindings {
        namespaced: bool,
    },
}

/// What the mirror is woken for.
pub enum Message {
    News {
        feed: usize,
        news: News,
    },
    Strays {
        kind: usize,
        member: usize,
        found: Option<BTreeMap<Key, Object>>,
    },
    Survey(Box<Survey>),
    Tick,
}

pub struct FeedState {
    pub subject: Subject,
    pub query: Query,
    pub cluster: String,
    pub was_heard: bool,
    pub is_lost: bool,
}

/// The running tasks. They end when this is dropped, and their unread news with them.
pub struct Feeds {
    pub states: Vec<FeedState>,
    pub inbox: mpsc::UnboundedReceiver<Message>,
    outbox: mpsc::UnboundedSender<Message>,
    tasks: JoinSet<()>,
}

impl Feeds {
    pub fn new() -> Self {
        let (outbox, inbox) = mpsc::unbounded_channel();
        Self {
            states: Vec::new(),
            inbox,
            outbox,
            tasks: JoinSet::new(),
        }
    }

    pub fn follow(
        &mut self,
        subject: Subject,
        link: &Link,
        resource: &Resource,
        query: Query,
        patience: Patience,
    ) {
        let (feed, outbox) = (self.states.len(), self.outbox.clone());
        let tell = move |news| drop(outbox.send(Message::News { feed, news }));
        self.tasks.spawn(
            Feed::new(
                link.clone(),
                resource.clone(),
                query.clone(),
                patience,
                tell,
            )
            .follow(),
        );
        self.states.push(FeedState {
            subject,
            query,
            cluster: link.name().to_owned(),
            was_heard: false,
            is_lost: false,
        });
    }

    pub fn look_up(
        &mut self,
        kind: usize,
        member: usize,
        link: &Link,
        resource: &Resource,
        keys: BTreeSet<Key>,
    ) {
        while self.tasks.try_join_next().is_some() {}
        let (link, resource, outbox) = (link.clone(), resource.clone(), self.outbox.clone());
        self.tasks.spawn(async move {
            let found = strays::look_up(&link, &resource, keys).await.ok();
            if found.is_none() {
                // It is asked again at once, and the member's feed will say if it is lost.
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
            let _ = outbox.send(Message::Strays {
                kind,
                member,
                found,
            });
        });
    }

    /// Whether one of a cluster's feeds is lost.
    pub fn is_lost(&self, cluster: &str) -> bool {
        self.states
            .iter()
            .any(|state| state.is_lost && state.cluster == cluster)
    }
}
