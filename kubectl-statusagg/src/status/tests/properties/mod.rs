//! The promises, for any members. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.

mod fleets;
mod verdicts;

use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};

use self::fleets::{GENERATION, RIVAL, Sort, any_fleet, rivals_in};
use super::{fleet::*, schema_check::violations};
use crate::{
    api::tests::seeded,
    printers::Item,
    status::{Allowance, Limit, Reach, Verdict},
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    Failing,
    Lagging,
    Drifted,
    Blank,
    Down,
}

/// A member in trouble. Unless it is failing, all that its status says is True.
fn troubled(sort: Sort, trouble: Trouble) -> Member {
    let truth = if trouble == Trouble::Failing {
        "False"
    } else {
        "True"
    };
    let generation = GENERATION - i64::from(trouble == Trouble::Lagging);
    let said = |type_| condition(&format!("{type_}={truth}@{generation}"));
    let conditions: Value = sort.summaries().iter().map(said).collect();
    let each_place = |place: &dyn Fn(&str) -> Value| json!([place("p0"), place("p1")]);
    let status = match sort.entries() {
        _ if trouble == Trouble::Blank => Value::Null,
        Some((list, field)) => {
            json!({list: each_place(&|name| json!({field: {"name": name}, "conditions": conditions}))})
        }
        None => {
            json!({"conditions": conditions, "listeners": each_place(&|name| json!({"name": name, "conditions": conditions}))})
        }
    };
    let mut member = sort.holding("culprit", status);
    match trouble {
        Trouble::Drifted => member.copies[0]["spec"] = json!({"drifted": true}),
        Trouble::Down => member.reach = Reach::Unreachable("does not answer".into()),
        _ => {}
    }
    member
}

/// The status less the other writer's entries.
fn ours(sort: Sort, mut status: Value) -> Value {
    let list = sort.entries().and_then(|(list, _)| status.get_mut(list));
    if let Some(entries) = list.and_then(Value::as_array_mut) {
        entries.retain(|entry| entry["controllerName"] != RIVAL);
    }
    status
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn the_order_of_members_changes_nothing((_, fleet) in any_fleet(), turn in 0..5_usize) {
        let mut reordered = fleet.clone();
        reordered.members.reverse();
        reordered.members.rotate_left(turn.min(fleet.members.len()));
        prop_assert_eq!(reordered.merge(), fleet.merge());
        prop_assert_eq!(Item::detailed(&reordered.assess()), Item::detailed(&fleet.assess()));
    }

    #[test]
    fn a_second_merge_changes_nothing((_, fleet) in any_fleet()) {
        let once = fleet.aggregated();
        let again = once.merge_at("2027-01-01T00:00:00Z").ok().and_then(|merged| merged.status);
        prop_assert!(again.is_none(), "{}\nbecame\n{}", once.hub["status"], again.unwrap());
    }

    #[test]
    fn a_failing_lagging_or_silent_member_never_gives_true(
        (sort, mut fleet) in any_fleet(),
        trouble in select(&[Trouble::Failing, Trouble::Lagging, Trouble::Drifted, Trouble::Blank, Trouble::Down][..]),
    ) {
        fleet.settings.allow_unreachable = Allowance::UpTo(Limit::Count(0));
        fleet.members.push(troubled(sort, trouble));
        prop_assert_ne!(fleet.verdict(), Verdict::Healthy);

        let status = ours(sort, fleet.status());
        let mut summaries = conditions(&status);
        summaries.retain(|(_, condition)| sort.summaries().contains(&text(condition, "type")));
        // A failing member has its say on the ancestors that it reports, and on no others.
        summaries.retain(|(place, _)| trouble != Trouble::Failing || ["", "p0 ", "p1 "].contains(&place.as_str()));
        for (place, condition) in &summaries {
            prop_assert_ne!(text(condition, "status"), "True", "{}{}", place, condition);
        }
        if rivals_in(sort, &fleet.hub["status"]).is_empty() {
            let is_named = summaries.iter().any(|(_, c)| text(c, "message").contains("culprit"));
            prop_assert!(is_named, "{status}");
        }
    }

    #[test]
    fn what_another_writer_put_there_is_untouched((sort, fleet) in any_fleet()) {
        prop_assert_eq!(rivals_in(sort, &fleet.status()), rivals_in(sort, &fleet.hub["status"]));
    }

    #[test]
    fn the_result_fits_the_schema((sort, fleet) in any_fleet()) {
        let status = fleet.status();
        prop_assert_eq!(violations(sort.schema(), &status, "status"), [""; 0]);
        for (_, condition) in conditions(&status) {
            prop_assert!(text(condition, "message").len() < 1024);
        }
    }
}
