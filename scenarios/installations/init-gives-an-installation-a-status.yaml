apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: init-gives-an-installation-a-status
  labels: {suite: installations}
spec:
  description: An Installation with no status gets a pending Ready, once.
  requires: [installations.operator.tigera.io]
  steps:
  - apply: {cluster: hub, file: ../objects/installation.yaml}
  - run: {args: [init, installation/default]}
  - expect:
      object: installation/default
      status:
        conditions:
          $len: 1
          $contains:
          - {type: Ready, status: Unknown, reason: Pending, message: {$contains: statusagg}, observedGeneration: null}
  - run: {args: [init, installation/default]}
  - expectUnchanged: {object: installation/default}
