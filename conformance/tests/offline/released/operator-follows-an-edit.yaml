apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: operator-follows-an-edit
  labels: {suite: operator}
spec:
  description: After an edit, every observedGeneration in the status reaches the new generation.
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    edit:
      description: A merge patch that changes the spec. By default only an annotation changes.
      default: '{"metadata": {"annotations": {"statusagg.io/edited": "true"}}}'
  steps:
  - apply: {file: "${cr}", relocate: true}
  - expect: {status: {$current: true}}
  - patch:
      merge: ${edit}
      raisesGeneration: true
    orSkip: it needs --set edit=PATCH, with a patch that changes the spec
  - expect: {status: {$current: true}}
