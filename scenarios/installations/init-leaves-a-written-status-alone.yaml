apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: init-leaves-a-written-status-alone
  labels: {suite: installations}
spec:
  description: An Installation whose operator has written anything at all is not written to.
  requires: [installations.operator.tigera.io]
  steps:
  - apply: {cluster: hub, file: ../objects/installation.yaml}
  - setStatus: {cluster: hub, object: installation/default, status: {variant: Calico}}
  - run: {args: [init, installation/default], stdout: {$matches: "default (unchanged|skipped)"}}
  - expectUnchanged: {object: installation/default}
