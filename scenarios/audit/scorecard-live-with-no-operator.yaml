apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: scorecard-live-with-no-operator
  labels: {suite: audit}
spec:
  description: Where no operator writes status the live test fails, and deletes the example that it created.
  steps:
  - apply: {file: bundle/manifests/caches.yaml}
  - run:
      args: [scorecard, bundle, --live, -l, suite=live, --timeout, 1s]
      exitCode: 1
      stdout: {$contains: "Cache/pages in ${namespace} has no status"}
  - expect: {object: cache/pages, absent: true}
