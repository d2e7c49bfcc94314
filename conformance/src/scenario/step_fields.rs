//! The checks within one step.

use super::Selector;
use super::steps::{Action, Apply, Expect, ExpectHistory, ExpectOutput, Patch, Run, Target};
use crate::matcher::Readiness;
use crate::{api, input};

pub fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds {
        Ok(())
    } else {
        Err(otherwise.to_owned())
    }
}

/// `has_applied` tells whether an earlier step has applied an object, which is the default target.
pub fn check_target(target: Target, has_applied: bool) -> Result<(), String> {
    match (target.object, target.selector) {
        (type_name, Some(selector)) => {
            require(
                type_name.is_some_and(|name| !name.contains('/')),
                "with `selector`, `object` is a type alone, such as deployments",
            )?;
            selector.parse::<Selector>().map(drop)
        }
        (Some(object), None) => api::split_reference(object)
            .map(drop)
            .map_err(|error| error.to_string()),
        (None, None) => require(
            has_applied,
            "it needs `object`, as nothing has been applied yet",
        ),
    }
}

/// Fields that exclude or need each other.
pub fn check_fields(action: &Action) -> Result<(), String> {
    match action {
        Action::Apply(Apply { file, objects, .. }) => {
            require(
                file.is_some() == objects.is_empty(),
                "`apply` takes either `file` or `objects`",
            )?;
            let broken = objects.iter().position(|object| !input::is_object(object));
            broken.map_or(Ok(()), |index| {
                Err(format!(
                    "object {} needs apiVersion, kind and metadata.name",
                    index + 1
                ))
            })
        }
        Action::Patch(Patch {
            merge,
            json,
            subresource,
            field_manager,
            ..
        }) => {
            require(
                merge.is_some() != json.is_some(),
                "`patch` takes either `merge` or `json`",
            )?;
            require(
                subresource.is_some() || field_manager.is_none(),
                "`fieldManager` needs `subresource: status`",
            )
        }
        Action::Expect(Expect {
            status,
            spec,
            metadata,
            fields,
            absent,
            r#for,
            since,
            ..
        }) => {
            let has_pattern = [status, spec, metadata, fields]
                .iter()
                .any(|part| part.is_some());
            require(
                has_pattern != *absent,
                "`expect` takes `status`, `spec`, `metadata` or another field, or else `absent: true`",
            )?;
            require(
                !*absent || (r#for.is_none() && since.is_none()),
                "`absent` takes neither `for` nor `since`",
            )
        }
        Action::Run(Run { args, .. }) => require(
            args.first()
                .is_none_or(|word| !["kubectl", "statusagg"].contains(&word.0.as_str())),
            "`args` is what follows `kubectl statusagg`",
        ),
        Action::ExpectOutput(ExpectOutput { stdout, stderr, .. }) => require(
            stdout.is_some() || stderr.is_some(),
            "`expectOutput` needs `stdout` or `stderr`",
        ),
        Action::ExpectHistory(ExpectHistory {
            rules,
            reflects,
            ready,
            ..
        }) => {
            ready.as_deref().map(str::parse::<Readiness>).transpose()?;
            require(
                !rules.is_empty() || reflects.is_some(),
                "`expectHistory` needs `rules` or `reflects`",
            )
        }
        Action::Script(script) => require(
            !script.command.trim().is_empty(),
            "`script` needs a command",
        ),
        _ => Ok(()),
    }
}
