apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: check-accepts-a-deployments-own-conditions
  labels: {suite: audit}
spec:
  description: A Deployment's conditions are not metav1.Conditions, and are not held to their limits.
  providers: [local]  # elsewhere the real controller writes the status
  steps:
  - apply:
      clusters: [hub]
      objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: web, image: example.com/web}]}
  - run: {args: [check, deployment], exitCode: 1, stdout: {$contains: error status-missing}}
  - patch:
      cluster: hub
      object: deployment/web
      subresource: status
      merge:
        status:
          observedGeneration: 1
          conditions: [{type: Available, status: "False"}, {type: Progressing, status: "True", reason: still rolling out}]
  - run: {args: [check, deployment, --strict], stdout: {$contains: 0 errors}}
