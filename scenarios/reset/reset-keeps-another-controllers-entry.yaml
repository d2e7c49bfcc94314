apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: reset-keeps-another-controllers-entry
  labels: {suite: reset}
spec:
  description: A reset takes our entry off a route and leaves another controller's, and its dry runs change nothing.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      fieldManager: tunnel
      status:
        parents:
        - &theirs
          parentRef: {name: public}
          controllerName: example.com/tunnel
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners, lastTransitionTime: "2024-05-01T10:00:00Z"}]
  - setStatus:
      clusters: [edge-1, edge-2]
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - name: dry
    run: {args: [reset, httproute, --diff], exitCode: 1, stdout: {$matches: "(?m)^-.*2/2 clusters"}}
  - run: {args: [reset, httproute, --dry-run=server]}
  - expectUnchanged: {since: dry}
  - run: {args: [reset, httproute]}
  - expect: {status: {parents: {$len: 1, $contains: [*theirs]}}}
  - run: {args: [reset, httproute], stdout: {$contains: unchanged}}
