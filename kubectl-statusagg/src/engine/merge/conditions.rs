//! One section's list of conditions: which types it has, and how they take their places on the hub.

use serde_json::Value;

use super::{Conflict, Merge, message, ownership, tally::tally};
use crate::{
    engine::{
        Place, Section, Verdict,
        ballot::{self, Ballot},
        fit,
        verdict::member_verdicts,
    },
    model::{Condition, Schema, Truth, json},
    rules::{Role, Roles, Shape},
};

impl Merge<'_> {
    /// Our conditions for a section, most important first. `on_hub` holds those now there.
    pub(super) fn conditions(&self, section: &Section, on_hub: &Value) -> Vec<Condition> {
        let roles = section.place.roles(self.kind());
        let mut conditions: Vec<Condition> = (section.types(roles).into_iter())
            .map(|type_| self.tallied(section, type_, roles.of(type_)))
            .collect();
        if section.place == Place::Top && self.kind().shape().entry_fields().is_none() {
            self.show_every_member(section, on_hub, &mut conditions);
        }
        if self.kind().shape() != Shape::Plain {
            apply_gateway_api_rules(self.kind().shape(), roles, &mut conditions);
        }
        for condition in &mut conditions {
            condition.observed_generation = self.hub().generation();
        }
        conditions.sort_by_cached_key(|condition| importance(roles, condition));
        conditions
    }

    /// `Ready`, made of the members' verdicts, for as long as one of them is not healthy.
    pub(super) fn unhealthy_members(&self) -> Option<Condition> {
        let verdicts = member_verdicts(self.observed);
        let ballots: Vec<Ballot<'_>> = verdicts.iter().map(Ballot::of_verdict).collect();
        Some(tally("Ready", Some(Role::Required), &ballots))
            .filter(|ready| ready.status != Truth::True)
    }

    /// kstatus reads no status as healthy, so a member that is not needs a condition to show in:
    /// a required one that the members report, else one that we wrote before, else `Ready`.
    fn show_every_member(&self, top: &Section, on_hub: &Value, shown: &mut Vec<Condition>) {
        let roles = self.kind().top_roles();
        let is_required = |type_: &str| roles.of(type_) == Some(Role::Required);
        let (is_lost, by_verdict) = (
            self.observed.has_lost_member(),
            self.kind().defines_health(),
        );
        // No Current member has such a type, so only the lost ones have a say in it.
        let of_lost = |type_: &str| self.tallied(top, type_, Some(Role::Optional));

        for old in Condition::all_in(on_hub).iter().filter(|_| is_lost) {
            let is_kept = is_required(&old.type_)
                && ownership::is_our_condition(old)
                && !(by_verdict && old.type_ == "Ready");
            if is_kept && shown.iter().all(|new| new.type_ != old.type_) {
                shown.push(of_lost(&old.type_));
            }
        }
        let has_a_place = shown
            .iter()
            .any(|c| is_required(&c.type_) || c.type_ == "Ready");
        if by_verdict {
            // A health check may find what the member's own conditions say nothing of.
            let is_hidden = |ready: &Condition| {
                Verdict::of_condition(Some(Role::Required), ready.status) > verdict_of(roles, shown)
            };
            if let Some(ready) = self
                .unhealthy_members()
                .filter(|ready| !has_a_place || is_hidden(ready))
            {
                shown.retain(|condition| condition.type_ != "Ready");
                shown.push(ready);
            }
        } else if is_lost && !has_a_place {
            shown.push(of_lost("Ready"));
        }
    }

    fn tallied(&self, section: &Section, type_: &str, role: Option<Role>) -> Condition {
        tally(
            type_,
            role,
            &section.ballots(&self.observed.members, type_, role),
        )
    }

    /// The hub's list with `ours` in it: items keep their places, and new ones are appended sorted.
    /// `is_theirs` tells which of the items now there belong to another writer.
    pub(super) fn place_conditions(
        &mut self,
        path: &str,
        schema: &Schema,
        on_hub: &Value,
        mut ours: Vec<Condition>,
        is_theirs: impl Fn(&Value) -> bool,
    ) -> Vec<Value> {
        let previous = json::items(&on_hub["conditions"]);
        let force = self.observed.settings.force_conflicts;
        let read_as = &self.kind().rule.read_as;
        let stays = |old: &Value, ours: &[Condition]| {
            let type_ = json::text(&old["type"]);
            let meant = read_as.get(type_).map_or(type_, |meant| &meant.type_);
            is_theirs(old) && !(force && ours.iter().any(|new| new.type_ == meant))
        };
        let staying: Vec<bool> = previous.iter().map(|old| stays(old, &ours)).collect();
        let theirs = || {
            previous
                .iter()
                .zip(&staying)
                .filter(|(_, stays)| **stays)
                .map(|(old, _)| old)
        };

        // One type that the hub refuses would keep every other condition from being written.
        let types = schema.item().field("type").unwrap_or(Schema::anything());
        ours.retain(|new| {
            fit::fit(types, &new.type_.as_str().into()).is_some_and(|t| t == new.type_)
        });
        ours.retain(|new| {
            let is_taken = theirs().any(|old| old["type"] == new.type_);
            if is_taken {
                self.conflicts.push(Conflict::held(
                    format!("{path}.conditions[{}]", new.type_),
                    None,
                ));
            }
            !is_taken
        });
        let room = fit::room(schema, theirs().count());
        if ours.len() > room {
            let left_out = ours.split_off(room).len();
            match ours.first_mut() {
                Some(first) => message::annotate(
                    &mut first.message,
                    &format!("conditions: {left_out} more left out"),
                ),
                None => self.conflicts.push(Conflict::NoRoom {
                    path: format!("{path}.conditions"),
                }),
            }
        }

        let mut list = Vec::new();
        for (old, stays) in previous.iter().zip(&staying) {
            if *stays {
                list.push(old.clone());
            } else if let Some(at) = ours.iter().position(|new| old["type"] == new.type_) {
                list.extend(fit::condition(
                    schema.item(),
                    &ours.remove(at),
                    old,
                    self.now,
                ));
            }
        }
        ours.sort_by(|a, b| a.type_.cmp(&b.type_));
        list.extend(
            ours.iter()
                .filter_map(|new| fit::condition(schema.item(), new, &Value::Null, self.now)),
        );
        list
    }
}

/// The worst that a merged list says of health.
pub fn verdict_of(roles: Roles<'_>, conditions: &[Condition]) -> Verdict {
    conditions
        .iter()
        .map(|c| verdict(roles, c))
        .max()
        .unwrap_or(Verdict::Healthy)
}

fn verdict(roles: Roles<'_>, condition: &Condition) -> Verdict {
    let role = roles.of(&condition.type_);
    Verdict::of(role, ballot::standing(role, condition.status))
}

/// What survives a cut: the summary types, then failures.
fn importance(roles: Roles<'_>, condition: &Condition) -> impl Ord + use<> {
    let is_required = roles.of(&condition.type_) == Some(Role::Required);
    let holds_argo_back = condition.type_ == "Programmed" && condition.status == Truth::Unknown;
    let verdict = std::cmp::Reverse(verdict(roles, condition));
    (
        !is_required,
        verdict,
        !holds_argo_back,
        condition.type_.clone(),
    )
}

fn apply_gateway_api_rules(shape: Shape, roles: Roles<'_>, conditions: &mut Vec<Condition>) {
    let accepted = conditions
        .iter()
        .find(|c| c.type_ == "Accepted")
        .map(|c| c.status);
    conditions.retain(|condition| match condition.type_.as_str() {
        "Conflicted" if shape == Shape::Gateway => true, // GW-14's exception
        "PartiallyInvalid" if accepted != Some(Truth::True) => false, // GW-15
        "Programmed" if shape == Shape::Policy => accepted != Some(Truth::False), // GW-23
        type_ if roles.of(type_).is_some_and(Role::is_negative) => condition.status == Truth::True, // GW-14
        _ => true,
    });

    // Argo CD reads Accepted=Unknown as Healthy, and Programmed=Unknown as Progressing.
    if shape == Shape::Route && verdict_of(roles, conditions) == Verdict::Unknown {
        let cause = conditions
            .iter()
            .find(|c| verdict(roles, c) == Verdict::Unknown);
        if let Some(cause) = cause.cloned() {
            conditions.retain(|condition| condition.type_ != "Programmed");
            conditions.push(Condition::new(
                "Programmed",
                Truth::Unknown,
                &cause.reason,
                &cause.message,
            ));
        }
    }
}
