apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: kind-with-no-status-subresource
  labels: {suite: faults}
spec:
  description: A CRD without the status subresource gets a message that says so.
  members: [edge-1]
  steps:
  - apply:
      clusters: [hub, edge-1]
      objects:
      - apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: notes.scenarios.example.com}
        spec:
          group: scenarios.example.com
          scope: Namespaced
          names: {kind: Note, plural: notes}
          versions:
          - name: v1
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      - {apiVersion: scenarios.example.com/v1, kind: Note, metadata: {name: todo}}
  - setStatus:
      cluster: edge-1
      object: note/todo
      status:
        conditions: [{type: Ready, status: "True"}]
  - run: {args: [aggregate, note, --members, "edge-*"], exitCode: 3, stderr: {$contains: status subresource}}
  - expectUnchanged: {object: note/todo}
