import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobSubmissionResult;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.api.TableResult;

/**
 * Runs one job at a time on a cluster in this process, which listens on loopback only. The cluster is
 * kept from job to job, and started anew for one that needs more slots or sets other taskmanager keys.
 */
public final class Cluster implements PipelineExecutorServiceLoader, PipelineExecutorFactory, PipelineExecutor {
    private static final List<Counter> SOURCE_ROWS = new CopyOnWriteArrayList<>();

    private MiniCluster cluster;
    private Map<String, String> taskManagerSettings;
    private int slots;
    private SavepointRestoreSettings restore;

    /** Starts a job, from a savepoint unless that is empty. */
    JobID submit(Supplier<TableResult> start, String savepoint, boolean allowNonRestoredState) {
        restore = savepoint.isEmpty() ? null : SavepointRestoreSettings.forPath(savepoint, allowNonRestoredState);
        try {
            return start.get().getJobClient().orElseThrow().getJobID();
        } finally {
            restore = null;
        }
    }

    /** Returns once the job has succeeded, or throws why it has not. */
    void await(JobID job, long timeoutNanos) throws Exception {
        try {
            cluster.requestJobResult(job).get(timeoutNanos, TimeUnit.NANOSECONDS).toJobExecutionResult(Cluster.class.getClassLoader());
        } catch (TimeoutException e) {
            cancel(job);
            throw new TimeoutException("the job did not end in time");
        }
    }

    /** Stops a job with a savepoint once its sources have emitted so many rows, and returns the savepoint's path. */
    String stop(JobID job, long timeoutNanos, long rows, String folder, boolean drain, boolean nativeFormat) throws Exception {
        long deadline = System.nanoTime() + timeoutNanos;
        var result = cluster.requestJobResult(job);
        try {
            for (; !result.isDone() && !(rowsRead() >= rows && isRunning(job)); Thread.sleep(20)) {
                if (System.nanoTime() > deadline) {
                    throw new TimeoutException("the sources emitted " + rowsRead() + " of " + rows + " rows");
                }
            }
            return cluster.stopWithSavepoint(job, folder, drain, nativeFormat ? SavepointFormatType.NATIVE : SavepointFormatType.CANONICAL)
                    .get(timeoutNanos, TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            // A job that has failed cannot be stopped, and its own failure says more.
            cancel(job);
            var failure = result.get().getSerializedThrowable();
            throw failure.isEmpty() ? e : new ExecutionException(failure.get().deserializeError(Cluster.class.getClassLoader()));
        } finally {
            cancel(job);
        }
    }

    private void cancel(JobID job) throws Exception {
        var result = cluster.requestJobResult(job);
        if (!result.isDone()) {
            cluster.cancelJob(job);
        }
        result.get();
    }

    private static long rowsRead() {
        return SOURCE_ROWS.stream().mapToLong(Counter::getCount).sum();
    }

    /** A job that is being set up has no tasks yet. One whose bounded source has ended has finished ones. */
    private boolean isRunning(JobID job) throws Exception {
        boolean some = false;
        for (var task : cluster.getExecutionGraph(job).get().getAllExecutionVertices()) {
            if (task.getExecutionState() == ExecutionState.RUNNING) {
                some = true;
            } else if (task.getExecutionState() != ExecutionState.FINISHED) {
                return false;
            }
        }
        return some;
    }

    @Override
    public CompletableFuture<JobClient> execute(Pipeline pipeline, Configuration config, ClassLoader loader) throws Exception {
        var streams = (StreamGraph) pipeline;
        Method adaptive = adaptiveSubmission(streams);
        // A stream graph gives only one job graph, so the scheduler of an adaptive job has to be the one that asks.
        JobGraph graph = adaptive == null ? streams.getJobGraph(loader, new JobID()) : null;
        if (graph != null && restore != null) {
            graph.setSavepointRestoreSettings(restore);
        }
        prepare(config.toMap(), streams.getStreamNodes().stream().mapToInt(StreamNode::getParallelism).reduce(2, Math::max));
        SOURCE_ROWS.clear();
        if (adaptive != null) {
            StreamGraph.class.getMethod("setJobId", JobID.class).invoke(streams, new JobID());
        }
        @SuppressWarnings("unchecked")
        var submission = graph != null ? cluster.submitJob(graph) : (CompletableFuture<JobSubmissionResult>) adaptive.invoke(cluster, streams);
        return submission.thenApply(submitted ->
                new MiniClusterJobClient(submitted.getJobID(), cluster, loader, MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
    }

    /** Flink 2 adapts a batch job as it runs, for which it needs the stream graph. Flink 1.20 has no method that takes one. */
    private static Method adaptiveSubmission(StreamGraph streams) {
        return Stream.of(MiniCluster.class.getMethods())
                .filter(method -> streams.isDynamic() && method.getName().equals("submitJob") && method.getParameterTypes()[0].isInstance(streams))
                .findAny().orElse(null);
    }

    private void prepare(Map<String, String> settings, int neededSlots) throws Exception {
        settings.keySet().removeIf(key -> !key.startsWith("taskmanager."));
        if (cluster != null) {
            if (settings.equals(taskManagerSettings) && neededSlots <= slots) {
                return;
            }
            cluster.close();
            cluster = null;
        }
        Configuration config = new Configuration();
        config.setString("taskmanager.memory.managed.size", "2g");
        config.setString("taskmanager.memory.network.min", "256m");
        config.setString("taskmanager.memory.network.max", "256m");
        settings.forEach(config::setString);
        Stream.of("rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
                .forEach(key -> config.setString(key, "127.0.0.1"));
        config.setString("rest.bind-port", "0");
        config.setString("metrics.reporter.rows.factory.class", SourceRows.class.getName());
        MiniCluster started = new MiniCluster(
                new MiniClusterConfiguration.Builder().setConfiguration(config).setNumSlotsPerTaskManager(neededSlots).build());
        started.start();
        cluster = started;
        taskManagerSettings = settings;
        slots = neededSlots;
    }

    @Override public String getName() { return "in-process"; }
    @Override public Stream<String> getExecutorNames() { return Stream.of(getName()); }
    @Override public boolean isCompatibleWith(Configuration config) { return true; }
    @Override public PipelineExecutorFactory getExecutorFactory(Configuration config) { return this; }
    @Override public PipelineExecutor getExecutor(Configuration config) { return this; }

    /** Collects the counters of the rows that sources have emitted. */
    public static final class SourceRows implements MetricReporterFactory, MetricReporter {
        @Override
        public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
            if (name.equals("numRecordsOut") && group.getAllVariables().getOrDefault("<operator_name>", "").startsWith("Source:")) {
                SOURCE_ROWS.add((Counter) metric);
            }
        }

        @Override public MetricReporter createMetricReporter(Properties properties) { return this; }
        @Override public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}
        @Override public void open(MetricConfig config) {}
        @Override public void close() {}
    }
}
