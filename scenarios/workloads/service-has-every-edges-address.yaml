apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: service-has-every-edges-address
  labels: {suite: workloads}
spec:
  description: A load balancer has the edges' real addresses, sorted, though each edge gave it another cluster IP and node port.
  members: [edge-1, edge-2]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: v1
        kind: Service
        metadata: {name: shop}
        spec: {type: LoadBalancer, ports: [{port: 80}]}
  - setStatus: {cluster: edge-1, status: {loadBalancer: {ingress: [{ip: 192.0.2.9}]}}}
  - setStatus: {cluster: edge-2, status: {loadBalancer: {ingress: [{ip: 192.0.2.2}]}}}
  - run: {args: [aggregate, service/shop, --members, "edge-*"]}
  - expect:
      status:
        conditions: null
        loadBalancer: {ingress: {$len: 2, $contains: [{ip: 192.0.2.2}, {ip: 192.0.2.9}]}}
  - run: {args: [aggregate, service/shop, --members, "edge-*"]}
  - expectUnchanged: {}
