//! No input makes the engine panic.

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use super::fleet::*;
use crate::{
    api::tests::{any_json, seeded},
    status::Expect,
};

/// A fleet in good order, with every kind of field rule and an owner for its status.
fn sound_fleets() -> Vec<Fleet> {
    let custom = "{observedGeneration: 1, count: 1, most: 1, up: true, zones: [a], phase: Up,
                   usage: {cpu: 1}, shards: [{name: one, lag: 1}], conditions: [Ready=True@1]}";
    let rule = "fields: {status.count: sum, status.most: max, status.up: all, status.zones: intersection,
                status.phase: {worst: [Down, Up]}, status.shards: {keyedBy: [name]}, 'status.shards[].lag': min}";
    let listening = "{addresses: [{value: 192.0.2.1}], conditions: [Accepted=True@1],
                      listeners: [{name: http, attachedRoutes: 1, supportedKinds: [{kind: HTTPRoute}], conditions: [Accepted=True@1]}]}";
    let owned = r#"{'f:usage': {'f:cpu': {}}, 'f:zones': {'v:"a"': {}}, 'f:shards': {'k:{"name":"one"}': {'f:lag': {}}},
                    'f:listeners': {'k:{"name":"http"}': {'f:attachedRoutes': {}}}}"#;
    let fleets = [
        (route(), SERVED),
        (policy(), SERVED),
        (gateway(), listening),
        (database().rule(rule), custom),
    ];
    let sound = |(fleet, says): (Fleet, &str)| {
        fleet
            .members(&[says, says])
            .aggregated()
            .managed_by("other", owned)
    };
    let known = fleets.map(sound);
    // With an open schema, nothing malformed is pruned before the merge sees it.
    let open = known.clone().map(|fleet| fleet.status_schema("{}"));
    known.into_iter().chain(open).collect()
}

/// Replaces the part of `value` that `turns` lead to.
fn damage(value: &mut Value, turns: &[usize], with: &Value) {
    let child = turns.split_first().and_then(|(turn, rest)| {
        let mut children: Vec<&mut Value> = match &mut *value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => Vec::new(),
        };
        let at = turn.checked_rem(children.len())?;
        damage(children.swap_remove(at), rest, with);
        Some(())
    });
    if child.is_none() {
        value.clone_from(with);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_json_in_any_part_of_an_object_gives_a_result(
        mut fleet in select(sound_fleets()),
        damages in vec((0..3_usize, select(&["/status", "/status", "/spec", "/metadata/managedFields", "/metadata/generation"][..]), vec(0..60_usize, 0..7), any_json()), 1..6),
        (force, present, lose_one) in any::<(bool, bool, bool)>(),
    ) {
        for (cluster, part, turns, with) in &damages {
            let object = fleet.members.get_mut(*cluster).map_or(&mut fleet.hub, |member| &mut member.copies[0]);
            damage(object.pointer_mut(part).unwrap(), turns, with);
        }
        fleet.settings.force_conflicts = force;
        fleet.settings.expect = if present { Expect::Present } else { Expect::All };
        if lose_one {
            fleet = fleet.member("lost", DOWN);
        }

        prop_assert_eq!(fleet.assess().members.len(), fleet.members.len());
        if let Ok(merged) = fleet.merge() {
            prop_assert!(merged.status.as_ref().is_none_or(Value::is_object));
            let fallback = merged.conditions_only(&crate::api::Object::new(fleet.hub.clone()));
            prop_assert!(fallback.as_ref().is_none_or(Value::is_object));
        }
        for status in [fleet.hub["status"].clone(), json!({})] {
            fleet.hub["status"] = status;
            prop_assert!(fleet.init(false, &[]).unwrap().as_ref().is_none_or(Value::is_object));
        }
    }
}
