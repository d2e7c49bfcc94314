apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: operator-keeps-status
  labels: {suite: operator}
spec:
  description: Later reconciles never wipe the status, not even for a moment.
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    edit:
      description: A merge patch that changes the spec. By default only an annotation changes.
      default: '{"metadata": {"annotations": {"statusagg.io/edited": "true"}}}'
    settle: {description: How long to watch after the edit., default: 3s}
  steps:
  - apply: {file: "${cr}", relocate: true}
  - expect: {status: {$current: true}}
  - name: first-nudge
    patch:
      merge: {metadata: {annotations: {statusagg.io/nudged: "true"}}}
  - name: edit
    patch:
      merge: ${edit}
  - &kept
    expect:
      status: {$len: {$min: 1}}
      since: first-nudge
      for: ${settle}
  - expect: {status: {$current: true}}
  - expect: {metadata: {generation: {$min: 2}}}
    timeout: 0s
    orSkip: it needs --set edit=PATCH, with a patch that changes the spec
  # A status with no generation is as current after an edit as before, even if the operator is dead.
  - expectChanged: {since: edit}
    orSkip: it needs an observedGeneration, or an edit that changes the status, to show that the operator has acted
  - *kept
