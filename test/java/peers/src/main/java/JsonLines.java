import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Collections;
import java.util.Map;

/** Takes one command from each line of the input, and answers it with one line. */
final class JsonLines {
  static final ObjectMapper JSON = new ObjectMapper();

  interface Commands {
    Object run(String command, JsonNode argument) throws Exception;
  }

  /** Ends the process with its input, so that it never outlives its parent. */
  static void serve(Commands commands) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var output = new PrintStream(System.out, true, UTF_8);
    for (String line; (line = input.readLine()) != null; ) {
      output.println(JSON.writeValueAsString(answer(commands, JSON.readTree(line))));
    }
    System.exit(0);
  }

  private static Map<String, Object> answer(Commands commands, JsonNode call) {
    try {
      Object value = commands.run(call.get("command").asText(), call.path("argument"));
      return Collections.singletonMap("value", value);
    } catch (Exception error) {
      return Map.of("error", error.toString());
    }
  }
}
