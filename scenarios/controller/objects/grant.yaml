# Lets routes, and Gateways but not ListenerSets, refer to what is in the second namespace.
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: grant, namespace: "${namespace}-b"}
spec:
  from:
  - {group: gateway.networking.k8s.io, namespace: "${namespace}", kind: Gateway}
  - {group: gateway.networking.k8s.io, namespace: "${namespace}", kind: HTTPRoute}
  - {group: gateway.networking.k8s.io, namespace: "${namespace}", kind: TCPRoute}
  - {group: gateway.networking.k8s.io, namespace: "${namespace}", kind: UDPRoute}
  to: [{group: "", kind: Service, name: rates}, {group: "", kind: Secret, name: certificate}]
