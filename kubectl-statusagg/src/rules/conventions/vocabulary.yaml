# The words by which a status is read where no rule speaks. docs/reference/conventions.md explains each
# list, and a test keeps its table of types equal to `types`. Letter case and spaces do not matter.

# Whole condition types that have a role on every kind, also one whose rule has `health`.
types:
  required: [Accepted, Available, Established, Healthy, Programmed, Ready, ResolvedRefs, Succeeded, Synced]
  optional: [BackendsAvailable, Enforced]
  goal: [Complete, Completed]
  fault: [Conflicted, Degraded, Detached, Failed, PartiallyInvalid, Stalled]
  progress: [Reconciling]
  notice: [Aggregated, Merged, OverlappingTLSConfig, Overridden, RouteRulesOverlap, Warning]

# Words in a condition's type or reason, or in a field's name or value.
words:
  good: [
    accepted, admitted, applied, available, bound, compliant, connected, converged, deployed,
    enforced, established, healthy, in sync, installed, issued, ok, operational, pass, passed,
    programmed, provisioned, reachable, ready, ready to serve, ready to use, realized, reconciled,
    released, succeeded, success, successful, successfully, synced, synchronised, synchronized,
    up to date, valid,
  ]
  goal: [complete, completed, done, finished, provided]
  step: [
    allocated, allowed, approved, attached, authenticated, authorized, bootstrapped, configured,
    created, found, generated, initialized, launched, loaded, normal, promoted, published, ready to,
    ready to start containers, registered, resolved, satisfied, schedulable, scheduled, started,
    supported, updated, validated, verified,
  ]
  running: [
    active, as expected, green, listening, live, online, running, serving, stable, steady,
    streaming, up, watching,
  ]
  failure: [
    abort, aborted, action required, back off, broken, conflict, conflicted, corrupt, corrupted,
    crash, crashed, critical, dead, deadline exceeded, degraded, denied, disk full, err, error,
    errored, errors, evicted, exception, expired, fail, failed, failing, failure, failures, fatal,
    fault, faulted, forbidden, invalid, lost, manual intervention, misconfigured, oom killed,
    out of memory, red, refused, rejected, stalled, stuck, timed out, timeout, unable, unavailable,
    unhealthy, unreachable, unrecoverable, violation, violations,
  ]
  progress: [
    applying, awaiting, bootstrapping, building, cloning, configuring, connecting,
    containers not ready, creating, deleting, dependency not ready, deploying, deployment not ready,
    draining, finalising, finalizing, health check canceled, hibernated, in progress, init,
    initialising, initializing, installing, issuing, migrating, minimum replicas unavailable,
    not complete, not completed, not yet, paused, pausing, pending, pod not ready, pods not ready,
    preparing, processing, progressing, promoting, provisioning, queued, ready to start,
    reconciling, recovering, remediating, replicas not available, replicas not ready, resizing,
    restarting, restoring, rolling, rolling out, scaling, scaling down, scaling up, scheduling,
    source not ready, starting, stateful set not ready, stopping, suspended, syncing, terminating,
    unpacking, updating, upgrading, waiting,
  ]
  doubt: [
    blocked, canceled, cancelled, deleted, disconnected, down, drifted, exceeded, exhausted,
    fallback, inactive, incomplete, inconclusive, insufficient, mismatch, missing, offline,
    orphaned, out of date, out of sync, outdated, partial, partially, pressure, problem,
    rolled back, stale, stopped, terminated, unknown, warn, yellow,
  ]
  harmless: [
    affected, dead letter, deprecated, enabled, failure domain, failure domains, failure policy,
    idle, limited, managed, migratable, update available, updates available, upgradable,
    upgrade available, upgradeable, warning, warnings,
  ]
  unused: [disabled, not applicable, not configured, not enabled, not needed, not requested, not required, skipped]
  negation: [never, "no", non, not, without]

# Reasons with which Progressing=True means that the work is over, by how they end.
finishedReasons: [
    Complete, Completed, Done, Finished, Reconciled, ReplicaSetAvailable,
    ReplicationControllerAvailable, Succeeded, Success, Successful,
  ]

# Kinds that run to an end, by how their names end. For them, `running` is not yet good.
finiteKinds: [Backup, Build, Experiment, Job, Migration, Restore, Run, Task, Test, Workflow]

fields:
  # The last word of the name of a field that holds a word.
  state: [compliant, condition, health, outcome, phase, readiness, result, state, status]
  # The first word of the name of a field that is not about the object's present state.
  ignored: [at, deprecated, desired, expected, initial, previous, requested, target]
  # The last word of the name of a map or list that holds the past, or a copy of the spec.
  records: [config, configuration, events, history, spec]
  # Whole values of a bare state that are evidence, though their words are none elsewhere.
  settled: [enabled, exists, normal]
  # The last word of the name of a field that holds an error, if the name has a failure word.
  error: [err, error, errors, failure, message, msg, reason]
  # What such a field holds when there is no error.
  noError: ["false", n a, nil, no error, no errors, none, "null", ok]
  # Flags that are a failure when false. Any other only holds the verdict at Unknown.
  decisive: [healthy, pass, passed, success, valid]
  # How many there should be. The first that is there counts.
  wanted: [
    status.desiredReplicas, spec.replicas, spec.instances, status.desiredNumberScheduled,
    status.expectedNodes, status.replicas, spec.size, status.size, status.desired, status.pods,
  ]
  ready: [
    available, availableNodes, availablePods, availableReplicas, healthyReplicas, numberAvailable,
    numberReady, ready, readyInstances, readyMembers, readyNodes, readyPods, readyReplicas,
    updatedAvailableReplicas, updatedReadyReplicas,
  ]
  updated: [updatedNumberScheduled, updatedReplicas, upToDateReplicas]
  # Counters that are zero once a change has landed.
  outstanding: [numberUnavailable, unavailableReplicas]
  # Fields that are equal once a change has landed.
  pairs:
  - [status.currentRevision, status.updateRevision]
  - [status.currentHash, status.updateHash]
  - [status.currentState, status.desiredState]
  - [status.currentVersion, status.desiredVersion]
  - [status.currentVersion, status.targetVersion]
  - [status.lastAppliedRevision, status.lastAttemptedRevision]
  - [status.latestReadyRevisionName, status.latestCreatedRevisionName]
  - [status.lastEvaluatedGeneration, metadata.generation]
  - [status.lastObservedGeneration, metadata.generation]
  - [status.reconciledGeneration, metadata.generation]
