package io.redquake.server.compatibility;

import io.redquake.protocol.differential.Reply;
import io.redquake.protocol.differential.Request;
import io.redquake.protocol.differential.Step;
import io.redquake.protocol.resp.ReplyStream;
import io.redquake.protocol.resp.RespWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A connection that sends whole steps and returns their replies. */
final class StepClient implements AutoCloseable {
  private final Socket socket;
  private final ReplyStream replies = new ReplyStream();

  StepClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
  }

  Reply call(String... words) throws IOException {
    return run(List.of(new Step(List.of(Request.of(words))))).getFirst().getFirst();
  }

  /** Pipelines all steps. Both servers buffer replies without limit, so neither side stalls. */
  List<List<Reply>> run(List<Step> steps) throws IOException {
    RespWriter out = new RespWriter();
    steps.forEach(step -> step.requests().forEach(request -> request.writeTo(out)));
    socket.getOutputStream().write(out.buffer(), 0, out.size());
    List<List<Reply>> all = new ArrayList<>();
    for (Step step : steps) {
      List<Reply> ofStep = new ArrayList<>();
      while (ofStep.size() < step.requests().size()) {
        ofStep.add(read());
      }
      all.add(ofStep);
    }
    return all;
  }

  Reply read() throws IOException {
    return Reply.read(replies.read(socket.getInputStream()));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
