# For the hub, with --lease released/released.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/instance: released
    app.kubernetes.io/name: statusagg
  name: released
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: released
    app.kubernetes.io/name: statusagg
  name: released-hub
  namespace: released
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - released
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - httproutes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - httproutes/status
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: released
    app.kubernetes.io/name: statusagg
  name: released-hub
  namespace: released
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: released-hub
subjects:
- kind: ServiceAccount
  name: released
  namespace: released
