apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: wait-does-not-pass-with-no-controller
  labels: {suite: audit}
spec:
  description: Nothing has written a status, or nothing is selected. `wait` passes on neither.
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - run: {args: [wait, httproutes, --timeout, "0"], exitCode: 1, stderr: {$contains: none is selected}}
  - apply: {clusters: [hub], file: ../objects/httproute.yaml}
  - run: {args: [wait, httproutes, --timeout, "0"], exitCode: 1, stderr: {$contains: "rates on hub: Pending"}}
  - run: {args: [init, httproutes]}
  - run: {args: [wait, httproutes, --for, populated, --timeout, "0"], exitCode: 1, stderr: {$contains: rates on hub}}
