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
  - patch:
      merge: ${edit}
  - expect:
      status: {$len: {$min: 1}}
      since: first-nudge
      for: ${settle}
  - expect: {status: {$current: true}}
