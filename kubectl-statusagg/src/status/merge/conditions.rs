//! One section's list of conditions: which types it has, and how they take their places on the hub.

use std::{cmp::Reverse, collections::BTreeMap};

use serde_json::Value;

use super::{Conflict, Merge, message, tally::tally};
use crate::{
    api::{Condition, Schema, Truth, json},
    rules::{Meaning, Role, Roles, Shape, conventions},
    status::{
        Basis, Member, MemberCondition, NO_EVIDENCE, Place, Section, Verdict, fit,
        health::HEALTHY_CONDITION, owners::Stored,
    },
};

impl Merge<'_> {
    /// Our conditions for a section, most important first. `on_hub` holds those now there.
    pub(super) fn conditions(&self, section: &Section, on_hub: &Value) -> Vec<Condition> {
        let roles = section.place.roles(self.kind);
        let mut conditions: Vec<Condition> = (section.types.iter())
            .map(|type_| self.assessment.tally_as(section, type_, roles.of(type_)))
            .collect();
        if section.place == Place::Top && self.kind.shape().entry_fields().is_none() {
            self.show_every_member(section, on_hub, &mut conditions);
        }
        if self.kind.shape() != Shape::Plain {
            apply_gateway_api_rules(self.kind.shape(), roles, &mut conditions);
        }
        for condition in &mut conditions {
            condition.observed_generation = self.hub.generation();
        }
        let meanings = roles.meanings(&conditions);
        let mut ranked: Vec<_> = conditions.into_iter().zip(meanings).collect();
        ranked.sort_by_cached_key(|(condition, meaning)| importance(roles, condition, *meaning));
        ranked.into_iter().map(|(condition, _)| condition).collect()
    }

    /// kstatus reads no status as healthy, so a member that is not needs a condition to show in:
    /// a required one that the members report, else one that we wrote before, else `Ready`.
    fn show_every_member(&self, top: &Section, on_hub: &Value, shown: &mut Vec<Condition>) {
        let roles = self.kind.top_roles();
        let is_required = |type_: &str| roles.of(type_) == Some(Role::Required);
        let (is_lost, by_verdict) = (self.is_lost, self.kind.defines_health());
        // No Current member has such a type, so only the lost ones have a say in it.
        let of_lost = |type_: &str| self.assessment.tally_as(top, type_, Some(Role::Optional));

        for old in Condition::all_in(on_hub).iter().filter(|_| is_lost) {
            let is_kept = is_required(&old.type_)
                && (old.is_merged() || old.is_placeholder())
                && !(by_verdict && old.type_ == "Ready");
            if is_kept && shown.iter().all(|new| new.type_ != old.type_) {
                shown.push(of_lost(&old.type_));
            }
        }
        let is_a_place = |it: &Condition| is_required(&it.type_) || it.type_ == "Ready";
        let has_a_place = shown.iter().any(is_a_place);
        if !by_verdict && is_lost && !has_a_place {
            shown.push(of_lost("Ready"));
        }
        if !by_verdict && self.kind.shape() != Shape::Plain {
            return;
        }

        // A check or a field may show what the member's own conditions say nothing of.
        let mut members = &self.assessment.members[..];
        let has_evidence = roles.meanings(shown).contains(&Meaning::Evidence);
        // If no member reports health for this kind, add no Ready=Unknown to the hub.
        let is_silent = |it: &Member| it.judgement.reason == NO_EVIDENCE && !has_evidence;
        if self.assessment.voters().all(is_silent) && !by_verdict {
            members = &[];
        }
        let voters = members.iter().filter(|it| !it.excused);
        let worst = voters.map(Member::verdict).max();
        let is_hidden = worst > Some(roles.verdict(shown));
        // The members' own conditions know nothing of their pods, or of how long a fault has lasted.
        let is_weighed = |it: &Member| {
            it.judgement.fault.is_some() || matches!(it.judgement.evidence, Some((Basis::Pod, _)))
        };
        let tells_more = members.iter().any(is_weighed)
            && (worst == Some(Verdict::Failing) || shown.iter().all(|it| it.type_ != "Ready"));
        if (is_hidden || tells_more || (by_verdict && !has_a_place))
            && let Some(ready) = ready_of(members)
        {
            shown.retain(|condition| condition.type_ != "Ready");
            shown.push(ready);
        }
        // A check may overrule the conditions, and a reader of the hub has to learn that.
        let is_not_ready = |it: &Condition| it.type_ == "Ready" && it.status == Truth::False;
        let reads_worse = match worst {
            Some(Verdict::Healthy) => roles.verdict(shown) > Verdict::Healthy,
            Some(Verdict::Unknown) => shown.iter().any(is_not_ready),
            _ => false,
        };
        if reads_worse && self.kind.has_checks() && self.kind.shape() == Shape::Plain {
            let mut healthy = of_verdicts(HEALTHY_CONDITION, members);
            if healthy.status == Truth::True {
                healthy.reason = "Healthy".to_owned();
            }
            shown.push(healthy);
        }
    }

    /// The list of conditions in `holder`, with `ours` in it: items keep their places, and new ones
    /// are appended sorted. Those that are `foreign` belong to another writer.
    pub(super) fn place_conditions(
        &mut self,
        holder: &Stored<'_>,
        mut ours: Vec<Condition>,
        foreign: &[&Value],
    ) -> Vec<Value> {
        let (path, schema) = (&holder.path, holder.schema.conditions());
        let schema = schema.unwrap_or(Schema::anything());
        let is_taken_over = |old: &Value| {
            let type_ = json::text(&old["type"]);
            let meant = self.kind.rule.read_as.get(type_);
            let type_ = meant.map_or(type_, |meant| &meant.type_);
            self.settings.force_conflicts && ours.iter().any(|new| new.type_ == type_)
        };
        let theirs = Vec::from_iter(foreign.iter().copied().filter(|old| !is_taken_over(old)));

        // One type that the hub refuses would keep every other condition from being written.
        let types = schema.item().field_or_any("type");
        ours.retain(|new| {
            fit::fit(types, &new.type_.as_str().into()).is_some_and(|t| t == new.type_)
        });
        for new in ours.extract_if(.., |new| theirs.iter().any(|old| old["type"] == new.type_)) {
            let path = format!("{path}.conditions[{}]", new.type_);
            self.conflicts.push(Conflict::held(&path, None));
        }
        let room = fit::room(schema, theirs.len());
        if ours.len() > room {
            let left_out = ours.split_off(room).len();
            match ours.first_mut() {
                Some(first) => message::note_cut(first, "conditions", left_out),
                None => (self.conflicts).push(Conflict::NoRoom(format!("{path}.conditions"))),
            }
        }

        let fitted = |new: &Condition, old| fit::condition(schema.item(), new, old, self.now);
        let mut ours = BTreeMap::from_iter(ours.iter().map(|new| (new.type_.as_str(), new)));
        let mut list = Vec::new();
        for old in json::items(&holder.value["conditions"]) {
            if theirs.contains(&old) {
                list.push(old.clone());
            } else if let Some(new) = ours.remove(json::text(&old["type"])) {
                list.extend(fitted(new, old));
            }
        }
        list.extend(ours.values().filter_map(|new| fitted(new, &Value::Null)));
        list
    }
}

fn of_verdicts(type_: &str, members: &[Member]) -> Condition {
    let verdicts = Vec::from_iter(members.iter().map(MemberCondition::of_verdict));
    tally(type_, Some(Role::Required), &verdicts)
}

/// `Ready`, made of the members' verdicts, for as long as one of them is not healthy.
pub fn ready_of(members: &[Member]) -> Option<Condition> {
    let mut ready = of_verdicts("Ready", members);
    // Under a reason such as Pending, a failure would read as work in progress.
    if ready.status == Truth::False
        && conventions::conditions::meaning(&ready, &[]) != Meaning::Failure
    {
        ready.reason = "Unhealthy".to_owned();
    }
    Some(ready).filter(|ready| ready.status != Truth::True)
}

/// What survives a cut: the summary types, then failures.
fn importance(roles: Roles<'_>, condition: &Condition, meaning: Meaning) -> impl Ord + use<> {
    let is_required = roles.named(&condition.type_) == Some(Role::Required);
    let holds_argo_back = condition.type_ == "Programmed" && condition.status == Truth::Unknown;
    let (verdict, type_) = (Reverse(meaning.verdict()), condition.type_.clone());
    (!is_required, verdict, !holds_argo_back, type_)
}

fn apply_gateway_api_rules(shape: Shape, roles: Roles<'_>, conditions: &mut Vec<Condition>) {
    let accepted = conditions.iter().find(|c| c.type_ == "Accepted");
    let accepted = accepted.map(|c| c.status);
    conditions.retain(|condition| match condition.type_.as_str() {
        "Conflicted" if shape == Shape::Gateway => true, // GW-14's exception
        "PartiallyInvalid" if accepted != Some(Truth::True) => false, // GW-15
        "Programmed" if shape == Shape::Policy => accepted != Some(Truth::False), // GW-23
        type_ if roles.of(type_).is_some_and(Role::is_negative) => {
            condition.status == Truth::True || roles.meaning(condition, &[]) >= Meaning::Doubt // GW-14
        }
        _ => true,
    });

    // Argo CD reads Accepted=Unknown as Healthy, and Programmed=Unknown as Progressing. Neither it
    // nor Flux reads a type that only one implementation has, such as GKE's Reconciled.
    let meanings = conditions.iter().zip(roles.meanings(conditions));
    let is_named = |condition: &Condition| roles.named(&condition.type_).is_some();
    let worst = meanings.min_by_key(|(c, meaning)| Reverse((*meaning, is_named(c))));
    let (cause, status) = match worst {
        _ if shape == Shape::Gateway || accepted == Some(Truth::False) => return,
        Some((cause, Meaning::Doubt)) if shape == Shape::Route || !is_named(cause) => {
            (cause, Truth::Unknown)
        }
        Some((cause, Meaning::Failure)) if !is_named(cause) => (cause, Truth::False),
        _ => return,
    };
    let programmed = Condition::new("Programmed", status, &cause.reason, &cause.message);
    conditions.retain(|condition| condition.type_ != "Programmed");
    conditions.push(programmed);
}
