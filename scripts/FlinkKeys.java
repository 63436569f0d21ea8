import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.*;
import java.util.*;
import java.util.jar.JarFile;

/**
 * Lists the names of Flink's settings, with their older spellings, from the jars of each distribution:
 *
 * <pre>java scripts/FlinkKeys.java $(for v in 1.20 2.2 2.3; do echo $v $(go tool flink home --flink $v); done) > compile/finding/flink_keys.txt</pre>
 *
 * A line has a name, the kind of its values and, unless all versions have both, those that do.
 * A name that ends in ".*" holds a map, whose entries may be set one by one. The kind of an enum is its choices, joined by "|".
 */
public class FlinkKeys {
    public static void main(String[] args) throws Exception {
        SortedMap<String, List<String>> versions = new TreeMap<>();
        for (int i = 0; i < args.length; i += 2) {
            for (String key : keysIn(args[i + 1])) versions.computeIfAbsent(key, k -> new ArrayList<>()).add(args[i]);
        }
        versions.forEach((key, having) -> System.out.println(having.size() * 2 == args.length ? key : key + " " + String.join(" ", having)));
    }

    static List<String> keysIn(String home) throws Exception {
        List<Path> jars = new ArrayList<>();
        for (String folder : List.of("lib", "opt")) {
            try (var files = Files.newDirectoryStream(Path.of(home, folder), "*.jar")) {
                files.forEach(jars::add);
            }
        }
        // The planner is a jar inside its loader's.
        for (Path jar : List.copyOf(jars)) {
            try (JarFile outer = new JarFile(jar.toFile())) {
                var inner = outer.getEntry("flink-table-planner.jar");
                if (inner != null) {
                    Path copy = Files.createTempFile("planner", ".jar");
                    copy.toFile().deleteOnExit();
                    Files.copy(outer.getInputStream(inner), copy, StandardCopyOption.REPLACE_EXISTING);
                    jars.add(copy);
                }
            }
        }
        URL[] urls = new URL[jars.size()];
        for (int i = 0; i < urls.length; i++) urls[i] = jars.get(i).toUri().toURL();
        ClassLoader loader = new URLClassLoader(urls);

        SortedSet<String> keys = new TreeSet<>();
        for (Path jar : jars) {
            try (JarFile file = new JarFile(jar.toFile())) {
                for (var entry : Collections.list(file.entries())) {
                    String name = entry.getName();
                    if (!name.startsWith("org/apache/flink/") || !name.endsWith(".class") || name.contains("/shaded/")
                            || name.contains("/connector/") || name.contains("/formats/") || name.contains("/factories/")) continue;
                    String text = new String(file.getInputStream(entry).readAllBytes(), "ISO-8859-1");
                    if (text.contains("configuration/ConfigOptions")) collect(name.replace('/', '.').replace(".class", ""), loader, keys);
                }
            }
        }
        // A name of one word is Flink's own bookkeeping.
        return keys.stream().filter(key -> key.matches("[a-z]\\w*[.-][^<% ]* \\S+")).toList();
    }

    static String kindOf(Class<?> type) {
        if (type.isEnum()) return String.join("|", Arrays.stream(type.getEnumConstants()).map(Object::toString).toList());
        return Map.of("Boolean", "boolean", "Integer", "int", "Long", "long", "Float", "number", "Double", "number", "Duration", "duration", "MemorySize", "size")
                .getOrDefault(type.getSimpleName(), "text");
    }

    static void collect(String className, ClassLoader loader, Set<String> keys) {
        try {
            Class<?> option = loader.loadClass("org.apache.flink.configuration.ConfigOption");
            Field type = option.getDeclaredField("clazz"), isList = option.getDeclaredField("isList");
            type.setAccessible(true);
            isList.setAccessible(true);
            for (Field field : loader.loadClass(className).getDeclaredFields()) {
                if (field.getType() != option) continue;
                field.setAccessible(true);
                // Scala keeps an object's values in its one instance.
                Object owner = Modifier.isStatic(field.getModifiers()) ? null : field.getDeclaringClass().getField("MODULE$").get(null);
                Object value = field.get(owner);
                String key = (String) option.getMethod("key").invoke(value);
                // The planner's names with no dot are the options of hints and of tables.
                if (!key.contains(".") && className.contains(".table.")) continue;
                String kind = isList.getBoolean(value) ? " text" : " " + kindOf((Class<?>) type.get(value));
                keys.add(key + kind);
                if (type.get(value) == Map.class) keys.add(key + ".*" + kind);
                for (Object old : (Iterable<?>) option.getMethod("fallbackKeys").invoke(value)) {
                    keys.add(old.getClass().getMethod("getKey").invoke(old) + kind);
                }
            }
        } catch (ReflectiveOperationException | LinkageError e) {
            System.err.println("skipped " + className + ": " + e);
        }
    }
}
