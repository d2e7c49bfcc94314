apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: queue-operator.v1.0.0
  annotations:
    alm-examples: |
      [{
        "apiVersion": "example.com/v1",
        "kind": "Queue",
        "metadata": {"name": "orders"},
        "spec": {"partitions": 3},
        "status": {"phase": "Running"}
      }]
spec:
  displayName: Queue Operator
  version: 1.0.0
  minKubeVersion: 1.30.0
  installModes:
  - {type: AllNamespaces, supported: true}
  - {type: OwnNamespace, supported: false}
  install:
    strategy: deployment
    spec:
      deployments:
      - name: queue-operator
        spec:
          selector: {matchLabels: {app: queue-operator}}
          template:
            metadata: {labels: {app: queue-operator}}
            spec:
              serviceAccountName: queue-operator
              containers: [{name: operator, image: example.com/queue-operator:1.0.0}]
  customresourcedefinitions:
    owned:
    - name: queues.example.com
      kind: Queue
      version: v1
      resources: [{kind: StatefulSet, version: v1}]
      specDescriptors: [{path: partitions}]
      statusDescriptors: [{path: phase}, {path: observedGeneration}]
