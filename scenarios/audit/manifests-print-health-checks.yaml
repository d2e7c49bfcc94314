apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: manifests-print-health-checks
  labels: {suite: audit}
spec:
  description: The Argo CD and Flux health checks cover a policy kind that the user adds.
  steps:
  - run:
      args: [manifests, argocd, --policy, example.com/v1/RetryPolicy]
      stdout: {$contains: resource.customizations.health.example.com_RetryPolicy}
  - run:
      args: [manifests, flux, --policy, example.com/v1/RetryPolicy]
      stdout: {$contains: "kind: RetryPolicy"}
