apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: scorecard-finds-an-undescribed-status
  labels: {suite: audit}
spec:
  description: A bundle whose example has a status but no status descriptor fails that test, and passes the rest.
  steps:
  - run:
      args: [scorecard, bundle]
      exitCode: 1
      stdout: {$contains: "Cache/pages has a status, but caches.scenarios.example.com has no status descriptor"}
  - run: {args: [scorecard, bundle, -l, "test!=olm-status-descriptors-test"]}
