# Rook.
rules:
# Ceph's own health is below `ceph`, and conditions of past phases stay in the list.
- target: {group: ceph.rook.io, kind: CephCluster}
  health:
  - when: >-
      status.?ceph.?health.orValue('') == 'HEALTH_ERR' ||
      status.?phase.orValue('') == 'Failure' || status.?state.orValue('') == 'Error'
    verdict: Failing
    reason: CephError
    message: "{status.ceph.health} {status.message}"
  - when: status.?ceph.?health.orValue('') == 'HEALTH_OK' && status.?phase.orValue('') in ['Ready', 'Connected']
    verdict: Healthy
  - verdict: Unknown
    reason: NotHealthy
    message: "{status.ceph.health} {status.phase}: {status.message}"

fixtures:
- apiVersion: ceph.rook.io/v1
  kind: CephCluster
  cases:
  - {verdict: Healthy, status: {phase: Ready, ceph: {health: HEALTH_OK}}}
  - {verdict: Unknown, status: {phase: Ready, ceph: {health: HEALTH_WARN}}}
  - {verdict: Unknown, status: {phase: Progressing, ceph: {health: HEALTH_OK}}}
  - {verdict: Failing, status: {phase: Ready, ceph: {health: HEALTH_ERR}}}
- apiVersion: ceph.rook.io/v1
  kind: CephBlockPool
  cases:
  - {verdict: Healthy, status: {phase: Ready}}
  - {verdict: Failing, status: {phase: Failure}}
