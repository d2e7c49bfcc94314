//! Adds to `describe` the causes of the copies that are not healthy.

mod reader;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use futures::{StreamExt, future::join_all, stream};

use self::reader::Reader;
use crate::{
    api::{Key, ObjectId},
    client::Cluster,
    fleet::cache::FleetCache,
    printers::{Item, View},
    status::{MemberCopy, Verdict, health::causes::Causes},
    terminal,
};

/// Each costs up to three lists, and a cluster in trouble must not get thousands.
const MOST_COPIES: usize = 100;
const COPIES_AT_ONCE_ON_A_MEMBER: usize = 4;

/// A view whose items get their causes.
pub struct WithCauses {
    view: Box<dyn View>,
    /// By object and member.
    causes: BTreeMap<(ObjectId, String), Causes>,
}

/// A copy that is not healthy.
struct Unhealthy<'a> {
    id: ObjectId,
    member: String,
    cluster: &'a Cluster,
    copy: MemberCopy,
    verdict: Verdict,
}

impl WithCauses {
    /// Asks the members side by side, and gives each one timeout for all its answers.
    pub async fn read(view: Box<dyn View>, cache: &FleetCache) -> Self {
        let mut copies = unhealthy_copies(cache);
        copies.sort_by_key(|it| Reverse(it.verdict));
        let left_out = copies.split_off(MOST_COPIES.min(copies.len()));

        let mut by_member: BTreeMap<&str, Vec<&Unhealthy<'_>>> = BTreeMap::new();
        for copy in &copies {
            by_member.entry(&copy.member).or_default().push(copy);
        }
        let answers = join_all(by_member.values().map(|copies| read_member(copies))).await;
        let mut causes: BTreeMap<_, _> = (by_member.values().flatten())
            .map(|it| (it.id.clone(), it.member.clone()))
            .zip(answers.into_iter().flatten())
            .collect();

        let too_many = Causes {
            unread: vec![format!(
                "pods and events are read for {MOST_COPIES} copies at most; select fewer objects or members for the others"
            )],
            ..Causes::default()
        };
        causes.extend((left_out.into_iter()).map(|it| ((it.id, it.member), too_many.clone())));
        let unread: BTreeSet<&String> = causes.values().flat_map(|it| &it.unread).collect();
        unread.into_iter().for_each(terminal::warn);
        Self { view, causes }
    }
}

impl View for WithCauses {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let mut item = item.clone();
        let id = ObjectId {
            kind: item.group_kind.clone(),
            key: Key::new(&item.namespace, &item.name),
        };
        for member in &mut item.members {
            let causes = self.causes.remove(&(id.clone(), member.name.clone()));
            member.causes = causes.unwrap_or_default();
        }
        self.view.add(&item)
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        self.view.finish()
    }
}

/// Those that can be asked about: a member that is a file has no pods or events to give.
fn unhealthy_copies(FleetCache { fleet, store, .. }: &FleetCache) -> Vec<Unhealthy<'_>> {
    let mut copies = Vec::new();
    for object in store.objects().filter(|_| fleet.is_live()) {
        for member in fleet.assess(&object).members {
            if let Some((worst, cluster)) = member.copies.first().zip(fleet.client(&member.name))
                && worst.judgement.verdict != Verdict::Healthy
            {
                let (copy, verdict) = (worst.copy.clone(), worst.judgement.verdict);
                copies.push(Unhealthy {
                    id: object.id(),
                    member: member.name.to_string(),
                    cluster,
                    copy,
                    verdict,
                });
            }
        }
    }
    copies
}

async fn read_member(copies: &[&Unhealthy<'_>]) -> Vec<Causes> {
    let started = tokio::time::Instant::now();
    let reads = copies.iter().map(|it| {
        let cluster = it.cluster.until(started + it.cluster.timeout());
        Reader::new(cluster).causes(&it.copy)
    });
    (stream::iter(reads)
        .buffered(COPIES_AT_ONCE_ON_A_MEMBER)
        .collect())
    .await
}
