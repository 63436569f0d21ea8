import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.legacy.table.connector.source.SourceFunctionProvider;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.FunctionHint;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.types.Row;

/** What main.go gives fsqlc, for Flink. */
public class Own {
    public static class Net extends ScalarFunction {
        public Double eval(Double discount, Integer quantity) {
            return discount == null || quantity == null ? null : (1 - discount) * quantity;
        }
    }

    public static class Mask extends ScalarFunction {
        public String eval(String text, Integer shown) {
            return text == null ? null : text.substring(0, Math.min(text.length(), shown)) + "***";
        }
    }

    @FunctionHint(output = @DataTypeHint("ROW<word STRING, place INT>"))
    public static class Words extends TableFunction<Row> {
        public void eval(String text) {
            int place = 0;
            for (String word : text.split(" ", -1)) {
                collect(Row.of(word, place++));
            }
        }
    }

    public static class Sums {
        public long total, weight;
    }

    public static class Weighted extends AggregateFunction<Long, Sums> {
        public Sums createAccumulator() { return new Sums(); }

        public Long getValue(Sums sums) { return sums.total / Math.max(sums.weight, 1); }

        public void accumulate(Sums sums, Long value, Integer weight) {
            sums.total += value * weight;
            sums.weight += weight;
        }
    }

    /** A MapView lies in state, where a Map would be converted for each row. */
    public static class Tally {
        public MapView<String, Long> counts = new MapView<>();
        public long most;

        void add(String value, long times) throws Exception {
            Long before = counts.get(value);
            long count = before == null ? times : before + times;
            counts.put(value, count);
            most = Math.max(most, count);
        }
    }

    public static class Commonest extends AggregateFunction<Long, Tally> {
        public Tally createAccumulator() { return new Tally(); }

        public Long getValue(Tally tally) { return tally.most; }

        public void accumulate(Tally tally, String value) throws Exception { tally.add(value, 1); }

        public void merge(Tally tally, Iterable<Tally> others) throws Exception {
            for (Tally other : others) {
                for (Map.Entry<String, Long> entry : other.counts.entries()) {
                    tally.add(entry.getKey(), entry.getValue());
                }
            }
        }
    }

    public static class Values {
        public List<Double> values = new ArrayList<>();
    }

    public static class Median extends AggregateFunction<Double, Values> {
        public Values createAccumulator() { return new Values(); }

        public Double getValue(Values all) {
            return all.values.stream().mapToDouble(Double::doubleValue).sorted().toArray()[all.values.size() / 2];
        }

        public void accumulate(Values all, Double value) { all.values.add(value); }

        public void merge(Values all, Iterable<Values> others) { others.forEach(other -> all.values.addAll(other.values)); }
    }

    public static class Readings implements DynamicTableSourceFactory {
        static final ConfigOption<Long> ROWS = ConfigOptions.key("rows").longType().noDefaultValue();

        public String factoryIdentifier() { return "readings"; }

        public Set<ConfigOption<?>> requiredOptions() { return Set.of(ROWS); }

        public Set<ConfigOption<?>> optionalOptions() { return Set.of(); }

        public DynamicTableSource createDynamicTableSource(Context context) {
            return new Reader(Long.parseLong(context.getCatalogTable().getOptions().get(ROWS.key())));
        }
    }

    record Reader(long rows) implements ScanTableSource, SourceFunction<RowData> {
        public ChangelogMode getChangelogMode() { return ChangelogMode.insertOnly(); }

        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) { return SourceFunctionProvider.of(this, true); }

        public DynamicTableSource copy() { return this; }

        public String asSummaryString() { return "readings"; }

        public void run(SourceContext<RowData> out) {
            StringData[] sensors = {StringData.fromString("north"), StringData.fromString("east"), StringData.fromString("south")};
            for (long id = 0; id < rows; id++) {
                synchronized (out.getCheckpointLock()) {
                    out.collect(GenericRowData.of(id, sensors[(int) (id % 3)], id % 97 / 4.0, TimestampData.fromEpochMillis(id)));
                }
            }
        }

        public void cancel() {}
    }

    public static class Lengths implements DynamicTableSinkFactory, DynamicTableSink {
        public String factoryIdentifier() { return "lengths"; }

        public Set<ConfigOption<?>> requiredOptions() { return Set.of(); }

        public Set<ConfigOption<?>> optionalOptions() { return Set.of(); }

        public DynamicTableSink createDynamicTableSink(org.apache.flink.table.factories.DynamicTableFactory.Context context) { return this; }

        public ChangelogMode getChangelogMode(ChangelogMode wanted) { return wanted; }

        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of((Sink<RowData>) init -> new Adder());
        }

        public DynamicTableSink copy() { return this; }

        public String asSummaryString() { return "lengths"; }
    }

    static class Adder implements SinkWriter<RowData> {
        long lengths;

        public void write(RowData row, Context context) {
            lengths += row.getString(1).toString().length() + row.getString(3).toString().length();
        }

        public void flush(boolean end) {}

        public void close() {}
    }
}
