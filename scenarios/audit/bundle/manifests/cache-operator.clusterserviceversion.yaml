# Its example has a status, and its CRD has no status descriptor.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: cache-operator.v1.0.0
  annotations:
    alm-examples: |
      [{"apiVersion": "scenarios.example.com/v1", "kind": "Cache", "metadata": {"name": "pages"},
        "spec": {"size": 1}, "status": {"phase": "Running"}}]
spec:
  displayName: Cache Operator
  version: 1.0.0
  installModes: [{type: AllNamespaces, supported: true}]
  install: {strategy: deployment}
  customresourcedefinitions:
    owned:
    - name: caches.scenarios.example.com
      kind: Cache
      version: v1
      resources: [{kind: Deployment, version: v1}]
      specDescriptors: [{path: size}]
