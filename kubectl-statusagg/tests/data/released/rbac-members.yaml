# For each member.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: statusagg-reader
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: released
    app.kubernetes.io/name: statusagg
  name: released-member
  namespace: released
rules:
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - httproutes
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: released
    app.kubernetes.io/name: statusagg
  name: released-member
  namespace: released
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: released-member
subjects:
- kind: ServiceAccount
  name: statusagg-reader
  namespace: released
