apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: operator-writes-status
  labels: {suite: operator}
spec:
  description: A new custom resource gets a status that is not empty and is not the server's default.
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
  steps:
  - apply: {file: "${cr}", relocate: true}
  - expect: {status: {$written: true}}
    orAbort: the operator wrote no status
  - expect: {status: {$current: true}}
