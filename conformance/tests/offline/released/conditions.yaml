apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: conditions
  labels: {suite: operator}
spec:
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    edit:
      description: A merge patch that changes the spec. By default only an annotation changes.
      default: '{"metadata": {"annotations": {"statusagg.io/edited": "true"}}}'
    settle: {description: How long to watch after a change., default: 3s}
  definitions:
  - &current {expect: {status: {$current: true}}}
  - &nudge {patch: {merge: {metadata: {annotations: {statusagg.io/nudged: "true"}}}}}
  - &edit
    patch:
      merge: ${edit}
  - &has-conditions
    expect: {status: {conditions: {$len: {$min: 1}}}}
    timeout: 0s
    orSkip: it needs status.conditions
  steps:
  - apply: {file: "${cr}", relocate: true}
  - *current
  cases:
  - name: operator-lists-each-condition-once
    description: No list of conditions ever has a type twice.
    steps: [*nudge, *edit, *current, {expectHistory: {rules: [uniqueTypes]}}, *has-conditions]

  - name: operator-writes-valid-reasons
    description: Every reason is one that metav1.Condition allows.
    steps: [*edit, *current, {expectHistory: {rules: [validReasons]}}, *has-conditions]

  - name: operator-keeps-its-conditions
    description: No condition vanishes for a moment during a reconcile.
    steps:
    - *nudge
    - *edit
    - *current
    # Conditions that have vanished must be back before their history can show the gap.
    - {<<: *has-conditions, timeout: "${settle}"}
    - expectHistory: {rules: [conditionsStay], for: "${settle}"}

  - name: operator-keeps-transition-times
    description: A condition's lastTransitionTime stays as it is unless the condition flips.
    steps:
    # Times have whole seconds, so a rewrite shows only after one has passed.
    - sleep: 2s
    - *nudge
    - *edit
    - *current
    - expectHistory: {rules: [transitionTimes]}
    - *has-conditions

  - name: operator-moves-transition-times
    description: When the operator flips a stored condition, it gives it a new lastTransitionTime.
    steps:
    - *has-conditions
    # This makes the operator's next write a flip, whatever its conditions mean.
    - patch:
        subresource: status
        json:
        - {op: replace, path: /status/conditions/0/status, value: Unknown}
        - {op: replace, path: /status/conditions/0/lastTransitionTime, value: "2020-01-01T00:00:00Z"}
      orSkip: it needs the right to patch the status, and conditions with a lastTransitionTime
    - *edit
    - *current
    - expectHistory: {rules: [transitionTimes]}
    - expect: {status: {conditions: [{lastTransitionTime: "2020-01-01T00:00:00Z", $absent: true}]}}
      timeout: 0s
      orSkip: it needs --set edit=PATCH, with a patch after which the operator writes its conditions

  - name: operator-keeps-other-writers-conditions
    description: A condition that someone else wrote is neither removed nor changed.
    steps:
    - *has-conditions
    - patch:
        subresource: status
        fieldManager: another-writer
        json:
        - op: add
          path: /status/conditions/-
          value: &theirs {type: example.com/Audited, status: "True", reason: Audited, message: by another writer, lastTransitionTime: "2024-05-01T10:00:00Z"}
      orSkip: it needs the right to patch the status, and a schema that takes conditions of any type
    - {<<: *nudge, name: nudge}
    - *edit
    - *current
    - expect:
        since: nudge
        for: ${settle}
        status: {conditions: [{<<: *theirs, observedGeneration: null}]}
    - expect: {metadata: {generation: {$min: 2}}}
      timeout: 0s
      orSkip: it needs --set edit=PATCH, with a patch that changes the spec
