apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: init-minimal-writes-an-empty-status
  labels: {suite: installations}
spec:
  description: With --minimal an Installation gets the empty status that Tigera's operator writes first.
  requires: [installations.operator.tigera.io]
  steps:
  - apply: {cluster: hub, file: ../objects/installation.yaml}
  - expect: {object: installation/default, status: {$absent: true}}
  - run: {args: [init, installation/default, --minimal]}
  - expect: {object: installation/default, status: {$len: 0}}
