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
    name: edit
    patch:
      merge: ${edit}
  - &is-edited
    expect: {metadata: {generation: {$min: 2}}}
    timeout: 0s
    orSkip: it needs --set edit=PATCH, with a patch that changes the spec
  # A status with no generation is as current after an edit as before, even if the operator is dead.
  - &has-acted
    expectChanged: {since: edit}
    orSkip: it needs an observedGeneration, or an edit that changes the status, to show that the operator has acted
  - &has-conditions
    expect: {status: {conditions: {$len: {$min: 1}}}}
    orSkip: it needs status.conditions
  - &has-times
    expect: {status: {conditions: [{lastTransitionTime: {$absent: false}}]}}
    orSkip: it needs status.conditions with a lastTransitionTime
  steps:
  - apply: {file: "${cr}", relocate: true}
  - *current
  cases:
  - name: operator-lists-each-condition-once
    description: No list of conditions ever has a type twice.
    steps: [*has-conditions, *nudge, *edit, *current, {expectHistory: {rules: [uniqueTypes]}}]

  - name: operator-writes-valid-reasons
    description: Every reason is one that metav1.Condition allows.
    steps:
    - *edit
    - *current
    - expect: {status: {conditions: [{reason: {$absent: false}}]}}
      orSkip: it needs status.conditions with a reason
    - expectHistory: {rules: [validReasons]}

  - name: operator-keeps-its-conditions
    description: No condition vanishes for a moment during a reconcile.
    steps:
    - *has-conditions
    - *nudge
    - *edit
    - *current
    - &stay {expectHistory: {rules: [conditionsStay], for: "${settle}"}}
    - *is-edited
    - *has-acted
    - *stay

  - name: operator-keeps-transition-times
    description: A condition's lastTransitionTime stays as it is unless the condition flips.
    steps:
    - *has-times
    # Times have whole seconds, so a rewrite shows only after one has passed.
    - sleep: 2s
    - *nudge
    - *edit
    - *current
    - &times {expectHistory: {rules: [transitionTimes]}}
    - *is-edited
    - *has-acted
    - *times

  - name: operator-moves-transition-times
    description: When the operator flips a stored condition, it gives it a new lastTransitionTime.
    steps:
    - *has-times
    # This makes the operator's next write a flip, whatever its conditions mean.
    - patch:
        subresource: status
        json:
        - {op: replace, path: /status/conditions/0/status, value: Unknown}
        - {op: replace, path: /status/conditions/0/lastTransitionTime, value: "2020-01-01T00:00:00Z"}
      orSkip: it needs the right to patch the status
    - *edit
    - *current
    - expect: {status: {conditions: [{status: Unknown, lastTransitionTime: "2020-01-01T00:00:00Z", $absent: true}]}}
      orSkip: it needs --set edit=PATCH, with a patch after which the operator writes its conditions
    - *times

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
    - &kept
      expect:
        since: nudge
        for: ${settle}
        status: {conditions: [{<<: *theirs, observedGeneration: null}]}
    - *is-edited
    - *has-acted
    - *kept
