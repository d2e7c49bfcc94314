# Datum copies a project's objects, under their own names, into a namespace ns-<UID>, and labels each
# with where it came from. These rules take the project's control plane as the hub.
#
# Put your project in place of my-project: without the selector, another project's namespace of the
# same name would count too. The label upstream-name is of no use here, as it names the copy's owner.
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: datum-gateway}
spec:
  target: {group: gateway.networking.k8s.io, kind: Gateway}
  match:
    namespaceLabel: meta.datumapis.com/upstream-namespace
    selector: meta.datumapis.com/upstream-cluster-name=cluster-my-project
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: datum-httproute}
spec:
  target: {group: gateway.networking.k8s.io, kind: HTTPRoute}
  match:
    namespaceLabel: meta.datumapis.com/upstream-namespace
    selector: meta.datumapis.com/upstream-cluster-name=cluster-my-project
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: datum-backendtlspolicy}
spec:
  target: {group: gateway.networking.k8s.io, kind: BackendTLSPolicy}
  match:
    namespaceLabel: meta.datumapis.com/upstream-namespace
    selector: meta.datumapis.com/upstream-cluster-name=cluster-my-project
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: datum-backend}
spec:
  target: {group: gateway.envoyproxy.io, kind: Backend}
  match:
    namespaceLabel: meta.datumapis.com/upstream-namespace
    selector: meta.datumapis.com/upstream-cluster-name=cluster-my-project
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: datum-backendtrafficpolicy}
spec:
  target: {group: gateway.envoyproxy.io, kind: BackendTrafficPolicy}
  match:
    namespaceLabel: meta.datumapis.com/upstream-namespace
    selector: meta.datumapis.com/upstream-cluster-name=cluster-my-project
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: datum-securitypolicy}
spec:
  target: {group: gateway.envoyproxy.io, kind: SecurityPolicy}
  match:
    namespaceLabel: meta.datumapis.com/upstream-namespace
    selector: meta.datumapis.com/upstream-cluster-name=cluster-my-project
